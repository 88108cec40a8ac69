//! The reasons why a problem may have no colouring.

/// What proves that there is no colouring.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[error("{}", self.describe(|vertex| vertex.to_string()))]
pub enum Obstacle {
    /// This vertex is joined to itself.
    Loop(usize),
    /// This vertex has an empty list, once pinned neighbours have taken their colours.
    NoColorLeft(usize),
    /// This vertex lies in a clique that has more vertices than colours.
    Clique(usize),
    /// An exact count gave zero.
    Exhausted,
}

impl Obstacle {
    /// In words, with the user's name for any vertex.
    pub fn describe(self, name: impl FnOnce(usize) -> String) -> String {
        match self {
            Self::Loop(v) => format!("vertex {} has a loop", name(v)),
            Self::NoColorLeft(v) => format!("no colour is left for vertex {}", name(v)),
            Self::Clique(v) => {
                format!("vertex {} lies in a clique with more vertices than colours", name(v))
            }
            Self::Exhausted => "an exhaustive search found none".into(),
        }
    }
}
