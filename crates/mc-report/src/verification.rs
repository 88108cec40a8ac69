//! The page that sets measurements beside their bounds.

use mc_core::verify::{Check, Comparison, FALSE_ALARM_RATE, Relation, Verdict};

use crate::{Page, Plot, Style};

/// The most measurements that one plot shows.
const MAX_POINTS: usize = 150;

/// A table and plots for each verdict.
pub fn verification_page(verdicts: &[Verdict], seed: u64) -> Page {
    let mut page = Page::new("Measured convergence against theory");
    let (total, passed) =
        (verdicts.len(), verdicts.iter().filter(|verdict| verdict.passed).count());
    page.paragraph(&format!(
        "{passed} of {total} claims passed with seed {seed}. If all are true, a run fails by chance with \
         probability at most {FALSE_ALARM_RATE}. Each row shows the measurement that came closest to failing."
    ));
    let word = |passed: bool| if passed { "ok" } else { "FAILED" }.to_string();
    let summary =
        |verdict: &Verdict| ([verdict.name.clone(), word(verdict.passed)], !verdict.passed);
    page.table(["Claim", "Verdict"], verdicts.iter().map(summary));
    for verdict in verdicts {
        page.heading(&verdict.name);
        verdict.error.iter().chain([&verdict.statement]).for_each(|text| page.paragraph(text));
        let row = |check: &Check| {
            let figures = check.tightest().map(|at| {
                [
                    format!("{:.4e}", at.measured),
                    format!("{} {:.4e}", check.relation, at.bound),
                    format!("{:.1e}", at.slack()),
                ]
            });
            let [measured, bound, slack] = figures.unwrap_or_default();
            ([check.label.clone(), measured, bound, slack, word(check.passes())], !check.passes())
        };
        page.table(
            ["Check", "Measured", "Bound", "Slack", "Verdict"],
            verdict.checks.iter().map(row),
        );
        let curves = verdict.checks.iter().filter(is_worth_a_plot);
        page.plots(&curves.map(plot).collect::<Vec<_>>());
    }
    page
}

/// A few points, or a constant that was met to the last digit, say no more than the table.
fn is_worth_a_plot(check: &&Check) -> bool {
    let varies = |pair: &[Comparison]| (pair[0].measured - pair[1].measured).abs() > 1e-12;
    check.comparisons.len() > 2 && check.comparisons.windows(2).any(varies)
}

fn plot(check: &Check) -> Plot {
    let stride = check.comparisons.len().div_ceil(MAX_POINTS);
    let mut shown: Vec<&Comparison> =
        check.comparisons.iter().step_by(stride).chain(check.tightest()).collect();
    shown.sort_by(|a, b| a.at.total_cmp(&b.at));
    let curve = |y: fn(&Comparison) -> f64| shown.iter().map(move |&point| (point.at, y(point)));
    let theory = if check.relation == Relation::Equal { "exact" } else { "bound" };
    let plot = Plot::new(&check.label, "", "")
        .series(theory, Style::Line, curve(|point| point.bound))
        .series("tolerance", Style::Dashed, curve(|point| point.allowed[0]))
        .series("", Style::Dashed, curve(|point| point.allowed[1]))
        .series("measured", Style::Dots, curve(|point| point.measured));
    let bounds = || shown.iter().map(|point| point.bound);
    let (least, most) = (bounds().fold(f64::INFINITY, f64::min), bounds().fold(0.0, f64::max));
    if least > 0.0 && most > 300.0 * least { plot.logarithmic() } else { plot }
}
