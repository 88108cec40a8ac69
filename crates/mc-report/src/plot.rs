//! A chart of a few series.

use std::error::Error;
use std::ops::Range;

use plotters::prelude::*;

pub(crate) fn number(value: f64) -> String {
    mc_core::notation::number(value, 4)
}

const SIZE: (u32, u32) = (640, 400);
const FONT: &str = "sans-serif";
/// Colours that stay distinct under colour blindness (Okabe and Ito).
const BLUE: RGBColor = RGBColor(0, 114, 178);
const VERMILION: RGBColor = RGBColor(213, 94, 0);
const GREY: RGBColor = RGBColor(120, 126, 132);

/// How a series is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Style {
    /// Dots, for what was measured.
    Dots,
    /// A solid line, for what theory says.
    Line,
    /// A dashed line, for a lesser bound or a tolerance.
    Dashed,
    /// A thin line, whose colour differs from that of the turn before.
    Trace(usize),
}

#[derive(Clone, Debug)]
struct Series {
    label: String,
    style: Style,
    points: Vec<(f64, f64)>,
}

/// A chart. Points that cannot be drawn, such as NaN, or zero on a logarithmic axis, are left out.
#[derive(Clone, Debug)]
pub struct Plot {
    title: String,
    axes: [String; 2],
    is_logarithmic: bool,
    series: Vec<Series>,
}

impl Plot {
    /// An empty chart with a title and the names of its axes.
    pub(crate) fn new(title: &str, x: &str, y: &str) -> Self {
        Self {
            title: title.into(),
            axes: [x.into(), y.into()],
            is_logarithmic: false,
            series: Vec::new(),
        }
    }

    /// Makes the vertical axis logarithmic.
    pub(crate) fn logarithmic(self) -> Self {
        Self { is_logarithmic: true, ..self }
    }

    /// Adds a series. One with an empty label stays out of the legend.
    pub(crate) fn series(
        mut self,
        label: &str,
        style: Style,
        points: impl IntoIterator<Item = (f64, f64)>,
    ) -> Self {
        self.series.push(Series {
            label: label.into(),
            style,
            points: points.into_iter().collect(),
        });
        self
    }

    /// The chart as an SVG document.
    pub fn svg(&self) -> String {
        let mut svg = String::new();
        self.draw(&mut svg).expect("drawing into a string does not fail");
        svg
    }

    fn drawable(&self, series: &Series) -> Vec<(f64, f64)> {
        let points = series
            .points
            .iter()
            .map(|&(x, y)| (x, if self.is_logarithmic { y.log10() } else { y }));
        points.filter(|(x, y)| x.abs() < 1e300 && y.abs() < 1e300).collect()
    }

    fn draw(&self, svg: &mut String) -> Result<(), Box<dyn Error>> {
        let area = SVGBackend::with_string(svg, SIZE).into_drawing_area();
        area.fill(&WHITE)?;
        let (xs, ys): (Vec<f64>, Vec<f64>) =
            self.series.iter().flat_map(|series| self.drawable(series)).unzip();
        let (across, up) = (range(&xs), range(&ys));
        let is_falling = ys.first()
            > self.series.first().and_then(|s| self.drawable(s).pop()).map(|p| p.1).as_ref();
        let mut chart = ChartBuilder::on(&area);
        chart
            .caption(&self.title, (FONT, 19))
            .margin(14)
            .x_label_area_size(42)
            .y_label_area_size(72);
        let mut chart = chart.build_cartesian_2d(across, up)?;
        let y_label = |&y: &f64| number(if self.is_logarithmic { 10_f64.powf(y) } else { y });
        (chart
            .configure_mesh()
            .x_desc(&self.axes[0])
            .y_desc(&self.axes[1])
            .label_style((FONT, 15)))
        .x_labels(8)
        .y_labels(8)
        .x_label_formatter(&|&x| number(x))
        .y_label_formatter(&y_label)
        .max_light_lines(0)
        .bold_line_style(GREY.mix(0.2))
        .draw()?;
        for series in &self.series {
            let (points, style) = (self.drawable(series), series.style);
            let (colour, drawn) = match style {
                Style::Dots => (
                    BLUE,
                    chart.draw_series(
                        points.into_iter().map(|at| Circle::new(at, 3, BLUE.filled())),
                    )?,
                ),
                Style::Trace(turn) => {
                    let colour = [BLUE, VERMILION][turn % 2];
                    (colour, chart.draw_series(LineSeries::new(points, colour))?)
                }
                Style::Line => (
                    VERMILION,
                    chart.draw_series(LineSeries::new(points, VERMILION.stroke_width(2)))?,
                ),
                Style::Dashed => {
                    (GREY, chart.draw_series(DashedLineSeries::new(points, 5, 4, GREY.into()))?)
                }
            };
            if !series.label.is_empty() {
                let [start, end] = if style == Style::Dots { [6, 10] } else { [0, 16] };
                let key = move |(x, y)| {
                    PathElement::new(
                        [(x + start, y), (x + end, y)],
                        colour.stroke_width(if start > 0 { 5 } else { 2 }),
                    )
                };
                drawn.label(&series.label).legend(key);
            }
        }
        let corner = match (is_falling, self.is_logarithmic) {
            (true, true) => SeriesLabelPosition::LowerLeft,
            (true, false) => SeriesLabelPosition::UpperRight,
            (false, _) => SeriesLabelPosition::UpperLeft,
        };
        if self.series.iter().any(|series| !series.label.is_empty()) {
            chart
                .configure_series_labels()
                .position(corner)
                .label_font((FONT, 15))
                .background_style(WHITE.mix(0.85))
                .draw()?;
        }
        Ok(area.present()?)
    }
}

/// The values with a margin, and never an empty range.
fn range(values: &[f64]) -> Range<f64> {
    let [low, high] =
        [f64::min, f64::max].map(|pick| values.iter().copied().reduce(pick).unwrap_or(0.0));
    let is_flat = high - low <= 1e-6 * high.abs().max(low.abs()) + 1e-290;
    let margin = if is_flat {
        (0.1 * high.abs()).max(if high == 0.0 { 1.0 } else { 1e-290 })
    } else {
        0.03 * (high - low)
    };
    low - margin..high + margin
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn awkward_points_and_labels_are_drawn_safely() {
        for points in [
            vec![],
            vec![(1.0, 0.0)],
            vec![(0.0, f64::NAN), (1e308, 1.0), (2.0, 1e-310), (3.0, 1e200)],
        ] {
            for style in [Style::Dots, Style::Line, Style::Dashed] {
                let plot = Plot::new("<script>", "x", "y").series("a & b", style, points.clone());
                for svg in [plot.svg(), plot.logarithmic().svg()] {
                    assert!(
                        svg.contains("&lt;script&gt;")
                            && svg.contains("a &amp; b")
                            && !svg.contains("NaN")
                    );
                }
            }
        }
    }
}
