//! From the numbers that a chain records to the variables that its user sees.

use std::fmt::Debug;
use std::ops::Range;

/// Works out variables from records, which may be far shorter. Only the records are held and sent.
pub trait Readout: Debug + Send + Sync {
    /// For each variable, its value if that is the same for every record.
    fn constants(&self) -> Vec<Option<f64>>;

    /// For one record after another, writes the variables at these places among those that are not
    /// constant.
    fn read(&self, places: Range<usize>, records: &[f64], values: &mut [f64]);
}

/// The readout whose variables are the numbers of a record of this length.
#[derive(Debug)]
struct Identity(usize);

impl Readout for Identity {
    fn constants(&self) -> Vec<Option<f64>> {
        vec![None; self.0]
    }

    fn read(&self, places: Range<usize>, records: &[f64], values: &mut [f64]) {
        for (record, values) in records.chunks(self.0).zip(values.chunks_mut(places.len())) {
            values.copy_from_slice(&record[places.clone()]);
        }
    }
}

/// Some consecutive records of one lane.
#[derive(Clone, Copy)]
pub(super) struct Stretch<'a> {
    pub(super) records: &'a [f64],
    pub(super) draws: usize,
}

/// A readout, with its variables sorted into those that vary and those that do not.
#[derive(Debug)]
pub(super) struct Variables {
    readout: Box<dyn Readout>,
    /// The value of each constant, and NaN for the others.
    pub(super) constants: Vec<f64>,
    pub(super) varying: Vec<usize>,
}

impl Variables {
    pub(super) fn new(readout: Box<dyn Readout>) -> Self {
        let constants = readout.constants();
        Self {
            readout,
            varying: (0..constants.len()).filter(|&j| constants[j].is_none()).collect(),
            constants: constants.into_iter().map(|value| value.unwrap_or(f64::NAN)).collect(),
        }
    }

    /// The numbers of records of this length, as they are.
    pub(super) fn recorded(width: usize) -> Self {
        Self::new(Box::new(Identity(width)))
    }

    /// Some of the variables that vary, for one draw after another.
    pub(super) fn read(&self, places: Range<usize>, stretch: Stretch) -> Vec<f64> {
        let mut values = vec![0.0; places.len() * stretch.draws];
        if !values.is_empty() {
            self.readout.read(places, stretch.records, &mut values);
        }
        values
    }

    /// Writes every variable, for one draw after another.
    pub(super) fn fill(&self, stretch: Stretch, draws: &mut [f64]) {
        let count = self.varying.len();
        let values = self.read(0..count, stretch);
        for (index, draw) in draws.chunks_exact_mut(self.constants.len().max(1)).enumerate() {
            draw.copy_from_slice(&self.constants);
            for (&j, &value) in self.varying.iter().zip(&values[index * count..]) {
                draw[j] = value;
            }
        }
    }
}
