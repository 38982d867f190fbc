//! The trees that one pass works on, and the buffers that such passes share.

use lucerna_framegraph::{Bindings, Buffer, ComputePass, Graph};

use super::layout::{TreeBatch, TreeJob};
use crate::batch::upload_padded;

/// A list of jobs, each with its run of threads.
#[derive(Default)]
pub struct Jobs {
    pub list: Vec<TreeJob>,
    pub thread_count: u32,
}

impl Jobs {
    /// Adds a job with `count` threads, unless that is none.
    pub fn push(&mut self, job: TreeJob, count: u32) {
        if count > 0 {
            self.list.push(TreeJob { first: self.thread_count, count, ..job });
            self.thread_count += count;
        }
    }

    /// `None` if there are no jobs.
    pub fn upload(&self, graph: &mut Graph, name: &str, items: &ItemSources) -> Option<UploadedJobs> {
        let (job_count, thread_count) = (self.list.len() as u32, self.thread_count);
        (job_count > 0).then(|| UploadedJobs {
            bindings: items.bindings.clone().read("jobs", &upload_padded(graph, name, &self.list)),
            batch: TreeBatch { job_count, thread_count, part_count: items.part_count, ..TreeBatch::default() },
        })
    }
}

/// What `leaf.hlsl` makes leaves from.
pub struct ItemSources {
    pub bindings: Bindings,
    pub part_count: u32,
}

pub struct UploadedJobs {
    bindings: Bindings,
    pub batch: TreeBatch,
}

impl UploadedJobs {
    /// Starts a pass from `hlsl/engine/trees`.
    pub fn pass<'g>(&self, graph: &'g mut Graph, file: &str, name: &str) -> ComputePass<'g> {
        graph.compute(&format!("engine/trees/{file}.hlsl")).name(name).bind(&self.bindings)
    }
}

/// The buffers that say what each tree's nodes are, and which hangs from which.
pub struct Branches {
    pub nodes: Buffer,
    pub node_links: Buffer,
    pub leaf_links: Buffer,
}

impl Branches {
    /// Lets a pass add trees.
    pub fn written_by<'g>(&mut self, pass: ComputePass<'g>) -> ComputePass<'g> {
        pass.read_write("nodes", &mut self.nodes)
            .read_write("node_links", &mut self.node_links)
            .read_write("leaf_links", &mut self.leaf_links)
    }
}
