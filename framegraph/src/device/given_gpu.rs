//! Finds the GPU that a process was given. Slurm and its like name it in `CUDA_VISIBLE_DEVICES`, which Vulkan ignores.

use crate::Result;
use crate::libraries::missing;

const VARIABLE: &str = "CUDA_VISIBLE_DEVICES";
const NVIDIA: u32 = 0x10de;

/// What other programs know a GPU by.
#[derive(Clone, Copy)]
pub(super) struct GpuAddress {
    pub vendor: u32,
    pub is_discrete: bool,
    pub uuid: [u8; 16],
    /// Its PCI domain, bus, device and function.
    pub bus: [u32; 4],
}

/// An index into `gpus`, if the variable names one.
pub(super) fn given_gpu(gpus: &[GpuAddress]) -> Result<Option<usize>> {
    let list = std::env::var(VARIABLE).unwrap_or_default();
    first_of(&list, gpus).map_err(|count| {
        let problem = format!("{VARIABLE} is `{list}`, and that is none of the {count} GPUs that Vulkan has");
        missing(problem, format!("Name a device with --device, or unset {VARIABLE}."))
    })
}

/// The list's first entry is the start of a UUID, or a number in the order of the PCI bus, as Slurm and `nvidia-smi`
/// count. If it is not found, the error is how many GPUs there are.
fn first_of(list: &str, gpus: &[GpuAddress]) -> Result<Option<usize>, usize> {
    // Slurm sets the variable for other vendors' cards too.
    let has_nvidia = gpus.iter().any(|gpu| gpu.vendor == NVIDIA);
    let counts = |gpu: &GpuAddress| if has_nvidia { gpu.vendor == NVIDIA } else { gpu.is_discrete };
    let mut cards = Vec::from_iter((0..gpus.len()).filter(|&index| counts(&gpus[index])));
    cards.sort_by_key(|&index| (gpus[index].bus, gpus[index].uuid));
    // Two drivers may list one card. The better comes first.
    cards.dedup_by_key(|index| (gpus[*index].bus, gpus[*index].uuid));

    let first = list.split(',').next().unwrap_or_default().trim();
    let found = match (first.parse::<usize>(), first.strip_prefix("GPU-")) {
        // A job that is fenced off sees its own card alone, whatever number that has on the host.
        _ if cards.len() <= 1 => return Ok(cards.first().copied()),
        (Ok(number), _) => cards.get(number),
        (_, Some(uuid)) => {
            let digits = uuid.replace('-', "").to_lowercase();
            let text = |index: usize| String::from_iter(gpus[index].uuid.map(|byte| format!("{byte:02x}")));
            cards.iter().find(|&&index| text(index).starts_with(&digits))
        }
        // An empty list, or -1, only hides the GPUs from CUDA.
        _ => return Ok(None),
    };
    found.map(|&index| Some(index)).ok_or(cards.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_task_gets_its_card_by_number_or_by_uuid() {
        let gpu =
            |vendor, is_discrete, id: u8| GpuAddress { vendor, is_discrete, uuid: [id; 16], bus: [0, id.into(), 0, 0] };
        let gpus = [gpu(NVIDIA, true, 0xc1), gpu(NVIDIA, true, 0x3b), gpu(NVIDIA, true, 0x3b), gpu(0x8086, false, 0)];
        for (list, expected) in [("0", 1), ("1,0", 0), ("GPU-C1c1c1c1-c1", 0), ("GPU-3b", 1)] {
            assert_eq!(first_of(list, &gpus), Ok(Some(expected)), "{list}");
        }
        assert_eq!([first_of("2", &gpus), first_of("GPU-ff", &gpus)], [Err(2); 2]);
        assert_eq!([first_of("", &gpus), first_of("-1", &gpus), first_of("1", &gpus[3..])], [Ok(None); 3]);
        assert_eq!(first_of("3", &gpus[2..]), Ok(Some(0)));
        assert_eq!(first_of("1", &[gpu(0x1002, true, 9), gpu(0x1002, true, 7)]), Ok(Some(0)));
    }
}
