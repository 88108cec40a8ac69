//! Bounds on memory and deafness that the whole crate shares.

/// The vertices between looks at the observer, in a pass over a graph.
pub(crate) const STRETCH: usize = 256;

/// The memory that a request allows unless it says otherwise: 2 GiB.
pub const DEFAULT_MEMORY: usize = 1 << 31;

/// The share of a request's memory that one population of particles may take, since each thread has one.
pub(crate) fn population_memory(bytes: usize) -> usize {
    bytes / 4
}
