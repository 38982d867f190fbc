//! `lucerna merge`: puts the shards of a render together.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use lucerna_content::Scene;
use lucerna_passes::display;

use super::matte;
use super::part::{Header, Part, Shard};
use crate::app::PATH;
use crate::console::tell;
use crate::files::{ImageFormat, Picture, Roster, WriteLock};
use crate::nan::BadPixels;
use crate::transfer::{Download, upload};
use crate::usage_error::UsageError;
use crate::{App, SceneOptions, Session};

/// How many missing shards an error names.
const MOST_NAMED: usize = 100;

#[derive(clap::Args)]
pub(crate) struct MergeArguments {
    /// The outputs of `lucerna render --shard`, in any order
    #[arg(required = true, value_name = "PART")]
    parts: Vec<PathBuf>,
    /// The image to write. .exr, .pfm: linear radiance; .png: as shown, which needs a device
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Merge parts of release 0.1.0 with newer ones even if their scenes' files do not seem to match
    #[arg(long)]
    assume_same_scene: bool,
}

pub(crate) fn run(arguments: MergeArguments) -> Result<()> {
    let format = ImageFormat::of(&arguments.output).map_err(|error| UsageError(error.to_string()))?;
    let mut roster = Roster::default();
    roster.add_inputs(&arguments.parts)?;
    let output = roster.add_output(arguments.output)?;
    let _lock = WriteLock::take(output.path())?;
    let whole = merge(&arguments.parts, arguments.assume_same_scene)?;
    let loses_alpha = format == ImageFormat::Pfm && whole.picture.alpha().is_some();
    ensure!(!loses_alpha, UsageError("the parts have --alpha, which only an .exr or a .png file can hold".into()));
    output.write(match format {
        ImageFormat::Exr => whole.encode()?,
        ImageFormat::Pfm => whole.picture.encode(format)?,
        ImageFormat::Png => as_shown(&whole.picture)?.encode_with(format, Some(&whole.completion()))?,
    })?;
    tell(format_args!("Wrote {} ({} samples)", output.path().display(), whole.header.samples.len()));
    whole.header.report_dropped(output.path());
    BadPixels::report(&whole.picture, output.path(), "the samples");
    Ok(())
}

/// Runs the display passes, with their defaults.
fn as_shown(radiance: &Picture) -> Result<Picture> {
    let options = SceneOptions { size: Some(radiance.size), ..SceneOptions::default() };
    let mut session = Session::open(&App::new().scene(Scene::default), &options, PATH)?;
    let download = session.submit(|frame| {
        let mut image = upload(frame.graph, "merged", radiance.size, &radiance.color());
        if radiance.alpha().is_some() {
            matte::upload_alpha(frame.graph, radiance);
            image = matte::unpremultiply(frame, image);
        }
        let output = display::finish(frame, image);
        Download::new(frame.graph, &output.display)
    })?;
    let mut shown = download.wait(&mut session.gpu)?;
    radiance.alpha().inspect(|alpha| shown.set_alpha(alpha.to_vec()));
    Ok(shown)
}

/// Reads the parts twice, to check them and to add them, so that memory does not grow with their number.
fn merge(paths: &[PathBuf], assume_same_scene: bool) -> Result<Part> {
    let mut parts = paths.iter().map(|path| Ok((path, Part::read(path)?.header))).collect::<Result<Vec<_>>>()?;
    parts.sort_by_key(|(_, header)| header.shard.index);
    let usual = usual(&parts, assume_same_scene);
    let faults = faults(&parts, usual, assume_same_scene);
    if !faults.is_empty() {
        bail!("these parts do not make one render:\n  {}", faults.join("\n  "));
    }
    let mut whole = Part::read(parts[0].0)?;
    for (path, _) in &parts[1..] {
        whole.append(&Part::read(path)?)?;
    }
    whole.header =
        Header { lineage: usual.1.lineage.clone(), shard: Shard::WHOLE, unfinished_image: None, ..whole.header };
    Ok(whole)
}

/// A part's file and its header.
type Listed<'a> = (&'a PathBuf, Header);

/// The part that the others are held against: the one that most agree with. Newer identities are stricter, so one of
/// those comes first.
fn usual<'a>(parts: &'a [Listed<'a>], assume_same_scene: bool) -> &'a Listed<'a> {
    let kin = |header| parts.iter().filter(|(_, other)| check_alike(other, header, assume_same_scene).is_ok()).count();
    let best = parts.iter().rev().max_by_key(|(_, header)| (!header.lineage.is_of_first_release(), kin(header)));
    best.expect("there is a part")
}

/// Names each part that is mismatched, repeated, unfinished or missing.
fn faults(parts: &[Listed], (usual_path, usual): &Listed, assume_same_scene: bool) -> Vec<String> {
    let mut faults = Vec::new();
    let mut found = std::collections::HashMap::new();
    for (path, header) in parts {
        let (path, Header { shard, samples, .. }) = (path.display(), header);
        let share = shard.of(header.total_samples);
        if let Err(difference) = check_alike(header, usual, assume_same_scene) {
            faults.push(format!("{path} does not match {}: {difference}", usual_path.display()));
        } else if let Some(earlier) = found.insert(shard.index, path.to_string()) {
            faults.push(format!("shard {shard} is repeated: {earlier} and {path}"));
        } else if *samples != share {
            let (done, due) = (samples.len(), share.len());
            faults.push(format!("{path} has {done} of shard {shard}'s {due} samples: finish it with --resume"));
        }
    }
    let missing = (0..usual.shard.count).filter(|index| !found.contains_key(index)).take(MOST_NAMED);
    faults.extend(missing.map(|index| format!("shard {} is missing", Shard { index, ..usual.shard })));
    faults
}

fn check_alike(header: &Header, usual: &Header, assume_same_scene: bool) -> Result<()> {
    header.lineage.check_against(&usual.lineage, assume_same_scene)?;
    ensure!(
        header.shard.count == usual.shard.count,
        "it is one of {}, not of {}",
        header.shard.count,
        usual.shard.count
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::super::part::tests::part;
    use super::*;

    fn merged(parts: &[Part]) -> Result<Part, String> {
        let folder = tempfile::tempdir().unwrap();
        let paths: Vec<_> = (0..parts.len()).map(|index| folder.path().join(format!("part{index}.exr"))).collect();
        paths.iter().zip(parts).for_each(|(path, part)| std::fs::write(path, part.encode().unwrap()).unwrap());
        merge(&paths, false).map_err(|error| error.to_string().replace(folder.path().to_str().unwrap(), ""))
    }

    #[test]
    fn parts_count_by_their_samples_in_any_order() {
        let whole = merged(&[part("2/3", 10.0), part("0/3", 1.0), part("1/3", 2.0)]).unwrap();
        assert_eq!(whole.header.samples, 0..10);
        assert_eq!(whole.picture.channels["G"], [(3.0 * 1.0 + 3.0 * 2.0 + 4.0 * 10.0) / 10.0; 6]);
    }

    #[test]
    fn every_fault_is_named_at_once() {
        let (mut foreign, mut unfinished) = (part("0/5", 1.0), part("3/5", 1.0));
        foreign.header.lineage.identity.0.insert("--seed".into(), "7".into());
        unfinished.header.samples.end -= 1;
        let message = merged(&[foreign, part("1/5", 1.0), part("1/5", 1.0), unfinished, part("4/6", 1.0)]).unwrap_err();
        for expected in [
            "part0.exr does not match",
            "its --seed is 7, not absent",
            "shard 1/5 is repeated",
            "part3.exr has 1 of shard 3/5's 2 samples",
            "it is one of 6, not of 5",
            "shard 0/5 is missing",
            "shard 2/5 is missing",
            "shard 4/5 is missing",
        ] {
            assert!(message.contains(expected), "no {expected:?} in {message}");
        }
    }
}
