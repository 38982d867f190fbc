//! Checks that each acceleration structure is built before anything relies on it.
//!
//! That depends on what has been submitted, so it is checked for every frame, even one that is declared like the last.

use rustc_hash::FxHashSet;

use crate::declare::pass::{BlasCopy, Work};
use crate::{Blas, Error, Graph, Result};

pub(crate) fn check_builds(graph: &Graph) -> Result<()> {
    let mut built_here = FxHashSet::default();
    for pass in &graph.passes {
        let check_built = |blas: &Blas, verb: &str, built_here: &FxHashSet<u64>| {
            if blas.is_built() || built_here.contains(&blas.address()) {
                return Ok(());
            }
            Err(Error::pass(&pass.name, format!("it {verb} `{}`, which has never been built", blas.name())))
        };
        match &pass.work {
            Work::BuildBlas(builds) => {
                for build in builds {
                    if build.refit {
                        check_built(&build.blas, "refits", &built_here)?;
                    } else {
                        built_here.insert(build.blas.address());
                    }
                }
            }
            Work::CompactBlas(copies) => {
                for BlasCopy { from, to } in copies {
                    if built_here.contains(&from.address()) || from.compact_size().is_none_or(|size| size > to.size()) {
                        let problem =
                            format!("`{}` has been built again since its compact size was found", from.name());
                        return Err(Error::pass(&pass.name, problem));
                    }
                    built_here.insert(to.address());
                }
            }
            Work::BuildTlas(build) if !build.tlas.was_built_from(&build.structures) => {
                for blas in build.structures.structures() {
                    graph.device.check_owns(blas.device(), blas.name())?;
                    check_built(blas, "may place", &built_here)?;
                }
            }
            _ => {}
        }
    }
    Ok(())
}
