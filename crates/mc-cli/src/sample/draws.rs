//! The file that takes the draws.

use std::fs::File;
use std::io::BufWriter;
use std::path::Path;

use anyhow::{Result, ensure};
use mc_core::Run;
use mc_core::chains::{Goal, Instalment, SinkError};
use mc_formats::draws::{DrawWriter, Format};
use mc_volume::sample::{Sampled, Sampler};

use crate::output::{assemble_whole, stream_whole};

/// Draws to a goal. The file appears, and is listed in `written`, only if it gets every draw of that.
pub(super) fn deliver(
    sampler: &mut Sampler,
    goal: Goal,
    out: Option<(&Path, Format)>,
    names: &[String],
    written: &mut Vec<String>,
    run: &Run,
) -> Result<Sampled> {
    let Some((path, format)) = out else { return sampler.deliver(goal, run, |_| Ok(())) };
    let mut incomplete = None;
    let mut complete = None;
    let fill = |output: &mut BufWriter<&File>| {
        let (sampled, is_whole) = write(sampler, goal, output, format, names, run)?;
        *(if is_whole { &mut complete } else { &mut incomplete }) = Some(sampled);
        // An error is what takes the file back.
        ensure!(is_whole, "the run stopped short");
        Ok(())
    };
    let outcome = match format {
        Format::Csv => stream_whole(path, fill),
        // An array keeps each chain together, though they come by instalments.
        Format::Npy => assemble_whole(path, fill),
    };
    if let Some(sampled) = incomplete {
        return Ok(sampled);
    }
    outcome?;
    written.push(path.display().to_string());
    Ok(complete.expect("the file was filled"))
}

/// Also returns whether the last draw was written.
fn write(
    sampler: &mut Sampler,
    goal: Goal,
    output: &mut BufWriter<&File>,
    format: Format,
    names: &[String],
    run: &Run,
) -> Result<(Sampled, bool)> {
    let mut output = Some(output);
    let mut writer = None;
    let mut is_whole = false;
    let mut put = |Instalment { samples, first, total, .. }: Instalment| {
        let Some(total) = total else { return Ok(()) };
        // The header needs the number of draws, which the first instalment brings.
        if let Some(output) = output.take() {
            let shape = [samples.chains() as u64, total, names.len() as u64];
            writer = Some(DrawWriter::new(output, format, names.iter(), &shape)?);
        }
        let writer = writer.as_mut().expect("the first instalment made it");
        for chain in 0..samples.chains() {
            let rows = chain as u64 * total + first..;
            rows.zip(samples.chain(chain)).try_for_each(|(row, draw)| writer.put(row, &draw))?;
        }
        is_whole = first + samples.length() as u64 == total;
        anyhow::Ok(())
    };
    let sampled =
        sampler.deliver(goal, run, |instalment| put(instalment).map_err(SinkError::Failed))?;
    Ok((sampled, is_whole))
}
