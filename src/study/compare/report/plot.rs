//! A ratio plot: each variant's functions, sorted by their ratio to the baseline.

use plotters::prelude::*;

use crate::study::compare::Comparison;

const SIZE: (u32, u32) = (400, 250);
/// The Okabe-Ito palette.
const COLOURS: [(u8, u8, u8); 7] =
    [(0, 114, 178), (230, 159, 0), (0, 158, 115), (204, 121, 167), (213, 94, 0), (86, 180, 233), (0, 0, 0)];
/// One outlier must not flatten the rest.
const MAX_DOUBLINGS: f64 = 2.0;
const MARGIN: f64 = 0.05;

pub fn colour(variant: usize) -> (u8, u8, u8) {
    COLOURS[variant % COLOURS.len()]
}

/// SVG with no text of the user's in it. `None` if there is nothing to compare.
pub fn ratio_plot(comparison: &Comparison<'_>, measure: usize) -> Option<String> {
    let curve = |variant: usize| {
        let doublings = |pair| Comparison::ratio(pair).log2().clamp(-MAX_DOUBLINGS, MAX_DOUBLINGS);
        let mut ratios: Vec<f64> = comparison.pairs(variant, measure).map(doublings).collect();
        ratios.sort_by(f64::total_cmp);
        (variant, ratios)
    };
    let others = (0..comparison.variants.len()).filter(|&variant| variant != comparison.baseline);
    let curves: Vec<_> = others.map(curve).collect();
    let all = || curves.iter().flat_map(|(_, ratios)| ratios).copied();
    let (low, high) = (all().reduce(f64::min)?.min(0.0) - MARGIN, all().reduce(f64::max)?.max(0.0) + MARGIN);

    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, SIZE).into_drawing_area();
        let mut builder = ChartBuilder::on(&area);
        builder.margin(8).margin_right(20).x_label_area_size(36).y_label_area_size(40);
        let mut chart = builder.build_cartesian_2d(0.0..100.0, low..high).ok()?;
        chart
            .configure_mesh()
            .x_desc("share of functions, sorted by ratio")
            .x_labels(6)
            .y_labels(7)
            .max_light_lines(0)
            .label_style(("sans-serif", 14))
            .x_label_formatter(&|share| format!("{share:.0}%"))
            .y_label_formatter(&|doublings| format!("{:.2}", doublings.exp2()))
            .draw()
            .ok()?;
        chart.draw_series(LineSeries::new([(0.0, 0.0), (100.0, 0.0)], BLACK.mix(0.5))).ok()?;
        for (variant, ratios) in curves.iter().rev() {
            let (share, (red, green, blue)) =
                (|at: usize| 100.0 * at as f64 / ratios.len() as f64, colour(*variant));
            let steps = ratios
                .iter()
                .enumerate()
                .flat_map(|(at, &ratio)| [(share(at), ratio), (share(at + 1), ratio)]);
            chart.draw_series(LineSeries::new(steps, RGBColor(red, green, blue).stroke_width(2))).ok()?;
        }
        area.present().ok()?;
    }
    Some(svg)
}
