//! The page for a run of a sampler.

use mc_core::diagnostics::{MAX_RHAT, Summary};

use crate::page::{Cell, Page};
use crate::{Plot, Style, number};

const BINS: usize = 30;
const WORST: usize = 4;
/// The most chains and points in a trace.
const TRACE: [usize; 2] = [4, 250];

/// One column of the draws.
#[derive(Clone, Copy, Debug)]
pub struct Variable<'a> {
    /// What the user calls it.
    pub name: &'a str,
    /// Its bounds, which may be infinite.
    pub bounds: [f64; 2],
    /// Its diagnostics.
    pub summary: Summary,
}

/// The step between the draws that a page should be given, of so many. It needs only some thousands.
pub fn plotted_stride(draws: usize) -> usize {
    draws.div_ceil(4000).max(1)
}

/// A page of diagnostics, the worst traces, the marginals, and the variables that cannot vary.
///
/// `facts` are lines for the top. `draws` gives those of one variable, in one chain after another.
pub fn sampling_page(
    title: &str,
    facts: &[[String; 2]],
    variables: &[Variable],
    chains: usize,
    draws: impl Fn(usize) -> Vec<f64>,
) -> Page {
    let mut page = Page::new(title);
    page.table(["", ""], facts.iter().map(|fact| (fact.clone(), fact[0] == "unconverged")));
    let (constant, mut varying): (Vec<usize>, Vec<usize>) =
        (0..variables.len()).partition(|&j| variables[j].summary.sd == 0.0);

    let marginal = |&j: &usize| {
        let Variable { name, bounds, summary } = variables[j];
        let values = draws(j);
        let range = values
            .iter()
            .fold([f64::MAX, f64::MIN], |[low, high], &value| [low.min(value), high.max(value)]);
        let text = Cell::from;
        let cells = [
            text(name.to_owned()),
            Cell::drawing(histogram(&values, range, bounds)),
            text(format!("{} to {}", number(range[0]), number(range[1]))),
            text(format!("{} to {}", number(bounds[0]), number(bounds[1]))),
            text(number(summary.mean)),
            text(number(summary.sd)),
            text(format!("{:.0}", summary.ess_bulk)),
            text(format!("{:.0}", summary.ess_tail)),
            text(format!("{:.3}", summary.rhat)),
        ];
        (cells, summary.rhat > MAX_RHAT)
    };
    let marginals: Vec<_> = varying.iter().map(marginal).collect();
    if !varying.is_empty() {
        let worth = |j: usize| variables[j].summary.ess_bulk.min(variables[j].summary.ess_tail);
        varying.sort_by(|&i, &j| worth(i).total_cmp(&worth(j)));
        page.heading("The worst traces");
        page.paragraph("These variables have the fewest effective draws. The chains stand side by side, and should look alike.");
        page.plots(
            &varying
                .iter()
                .take(WORST)
                .map(|&j| trace(variables[j].name, &draws(j), chains))
                .collect::<Vec<_>>(),
        );
        page.heading("Marginals");
        page.paragraph("A histogram spans the draws, and a red line marks a bound that they come near. Below it, the grey bar spans the bounds and the blue part the draws.");
        page.table(
            [
                "variable", "marginal", "draws", "bounds", "mean", "sd", "bulk ESS", "tail ESS",
                "R-hat",
            ],
            marginals,
        );
    }

    let (blocked, fixed): (Vec<usize>, Vec<usize>) =
        constant.iter().partition(|&&j| variables[j].summary.mean == 0.0);
    if !blocked.is_empty() {
        page.heading(&format!("Blocked ({})", blocked.len()));
        page.paragraph("The constraints hold these at zero.");
        page.paragraph(&blocked.iter().map(|&j| variables[j].name).collect::<Vec<_>>().join(", "));
    }
    if !fixed.is_empty() {
        page.heading(&format!("Fixed ({})", fixed.len()));
        page.table(
            ["variable", "value"],
            fixed.iter().map(|&j| {
                ([variables[j].name.to_owned(), number(variables[j].summary.mean)], false)
            }),
        );
    }
    page
}

fn trace(name: &str, draws: &[f64], chains: usize) -> Plot {
    let length = (draws.len() / chains.max(1)).max(1);
    let add = |plot: Plot, (chain, values): (usize, &[f64])| {
        let points = (chain * length..)
            .zip(values)
            .step_by(length.div_ceil(TRACE[1]))
            .map(|(at, &value)| (at as f64, value));
        plot.series("", Style::Trace(chain), points)
    };
    draws.chunks(length).take(TRACE[0]).enumerate().fold(Plot::new(name, "draw", ""), add)
}

/// A picture of a few hundred bytes, since a page may hold thousands.
fn histogram(values: &[f64], [low, high]: [f64; 2], bounds: [f64; 2]) -> String {
    let mut counts = [0; BINS];
    values.iter().for_each(|value| {
        counts[(((value - low) / (high - low) * BINS as f64) as usize).min(BINS - 1)] += 1
    });
    let tallest = counts.iter().copied().max().unwrap_or(1).max(1);
    let steps: String = counts
        .iter()
        .map(|count| format!("V{}h5", 26 - (26 * count + tallest - 1) / tallest))
        .collect();
    let mut drawing = format!("<path d=\"M8 26{steps}V26z\" fill=\"#0072b2\"/>");
    for at in bounds
        .map(|bound| 8.0 + 150.0 * (bound - low) / (high - low))
        .into_iter()
        .filter(|at| (0.0..=166.0).contains(at))
    {
        drawing += &format!("<path d=\"M{at:.0} 0v27\" stroke=\"#d55e00\" stroke-width=\"2\"/>");
    }
    let [from, to] = [low, high].map(|end| 150.0 * (end - bounds[0]) / (bounds[1] - bounds[0]));
    if (bounds[1] - bounds[0]).is_finite() {
        let (from, width) = (8.0 + from.min(148.0), (to - from).max(2.0));
        drawing += &format!(
            "<path d=\"M8 31h150\" stroke=\"#c8cdd3\" stroke-width=\"3\"/><path d=\"M{from:.0} 31h{width:.0}\" stroke=\"#0072b2\" stroke-width=\"3\"/>"
        );
    }
    format!("<svg viewBox=\"0 0 166 34\" style=\"width:166px;display:block\">{drawing}</svg>")
}
