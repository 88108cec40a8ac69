//! The volume of a model, with any failure told in the model's own names.

use mc_volume::mc_core::outcome::{Ending, Failure};
use mc_volume::mc_core::{Accuracy, Run};
use mc_volume::{VolumeError, VolumeMethod, VolumeSummary};

use super::Model;
use super::explanation::Refusal;

impl Model {
    /// Measures the [`body`](Self::body), and says how that ended and what is known.
    pub fn volume(
        &self,
        method: VolumeMethod,
        accuracy: Accuracy,
        run: &Run,
    ) -> Result<(Ending, VolumeSummary), Refusal> {
        let body = self.body().map_err(|error| Refusal(error.to_string()))?;
        let (ending, estimate, setting) = match mc_volume::volume(&body, method, accuracy, run) {
            Ok(volume) => (Ending::ok(), Some(volume.estimate), Some(volume.setting)),
            Err(VolumeError::Prepare(error)) => {
                (self.explain(&body, error, run.observer)?, None, None)
            }
            Err(ref error @ VolumeError::Unconverged { partial, setting, .. }) => {
                (error.ending().ok_or_else(|| Refusal(error.to_string()))?, partial, Some(setting))
            }
        };
        let note = setting.and_then(|setting| Some(self.note(&setting.coincidence?).text));
        let variables = body.variables();
        let summary = VolumeSummary { status: ending.status, estimate, setting, variables, note };
        Ok((ending, summary))
    }
}
