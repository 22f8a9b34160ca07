//! `report.html`: one file that needs nothing else.

mod plot;

use std::fmt::{self, Write};

use super::{Comparison, FORMAT_VERSION, Row, Table};
use crate::compile::Measures;

/// Text that stays text, in an element or in a quoted attribute.
struct Text<'t>(&'t str);

impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|character| match character {
            '&' => f.write_str("&amp;"),
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '"' => f.write_str("&quot;"),
            _ => f.write_char(character),
        })
    }
}

pub fn report(comparisons: &[Comparison<'_>]) -> String {
    let mut page = String::new();
    write_page(&mut page, comparisons).expect("a string takes any text");
    page
}

fn write_page(out: &mut String, comparisons: &[Comparison<'_>]) -> fmt::Result {
    writeln!(
        out,
        "<!DOCTYPE html>\n<html lang=\"en\" data-version=\"{FORMAT_VERSION}\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width\">\n<link rel=\"icon\" href=\"data:,\">\n\
         <title>eggsel compare</title>\n<style>\n{}</style>\n<h1>eggsel compare</h1>",
        include_str!("report.css")
    )?;
    for comparison in comparisons {
        let cpu = if comparison.cpu.is_empty() { "No processor" } else { comparison.cpu };
        writeln!(out, "<section>\n<h2>{}: {} functions</h2>", Text(cpu), comparison.functions.len())?;
        write_summary(out, comparison)?;
        write_functions(out, comparison)?;
        write_assembly(out, comparison)?;
        write_payoffs(out, comparison)?;
        writeln!(out, "</section>")?;
    }
    writeln!(out, "<script>\n{}</script>\n</html>", include_str!("report.js"))
}

fn write_summary(out: &mut String, comparison: &Comparison<'_>) -> fmt::Result {
    writeln!(out, "<ul class=\"legend\">")?;
    for (index, Row { variant, options, .. }) in comparison.variants.iter().enumerate() {
        let (red, green, blue) =
            if index == comparison.baseline { (128, 128, 128) } else { plot::colour(index) };
        let swatch = format!("<i style=\"background: rgb({red}, {green}, {blue})\"></i>");
        writeln!(out, "<li>{swatch}{} <code>{}</code></li>", Text(variant), Text(options))?;
    }
    writeln!(out, "</ul>\n<div class=\"row\">")?;
    write_table(out, &comparison.means(), "plain")?;
    write_table(out, &comparison.ratios(), "plain")?;
    writeln!(
        out,
        "</div>\n<p class=\"note\">Means are over the functions that no variant failed on. A ratio is the \
         geometric mean, with 1 added to both sides, over the functions that the variant and the baseline \
         both compiled. Lower is better, but for occupancy. <i>issue</i> counts issue slots, and <i>loops</i> those \
         inside loops, eight times more for each deeper level. Each cost is in its own variant's model.</p>\n\
         <h3>Ratios to {}</h3>\n<div class=\"row\">",
        Text(comparison.name(comparison.baseline))
    )?;
    for measure in comparison.measures() {
        if let Some(svg) = plot::ratio_plot(comparison, measure) {
            writeln!(out, "<figure><figcaption>{}</figcaption>{svg}</figure>", Measures::NAMES[measure])?;
        }
    }
    writeln!(out, "</div>")
}

fn write_functions(out: &mut String, comparison: &Comparison<'_>) -> fmt::Result {
    write!(
        out,
        "<h3>Wins and losses</h3>\n<p class=\"note\">In <select class=\"measure\" aria-label=\"Measure\">"
    )?;
    comparison
        .measures()
        .try_for_each(|measure| write!(out, "<option>{}</option>", Measures::NAMES[measure]))?;
    writeln!(
        out,
        "</select>; \u{394} is the difference from {}. A heading sorts, and a row shows its code below.</p>\n\
         <input type=\"search\" placeholder=\"Filter\" aria-label=\"Filter\">",
        Text(comparison.name(comparison.baseline))
    )?;
    write_table(out, &function_table(comparison), "sortable functions")
}

/// In the decisive measure. The page's script fills in the others.
fn function_table(comparison: &Comparison<'_>) -> Table {
    let (variants, baseline) = (0..comparison.variants.len(), comparison.baseline);
    let others = variants.clone().filter(|&variant| variant != baseline);
    let names = variants.clone().map(|variant| comparison.name(variant).to_owned());
    let differences = others.clone().map(|variant| format!("\u{394} {}", comparison.name(variant)));
    let mut table =
        Table::new(["function", "file"].map(String::from).into_iter().chain(names).chain(differences), 2);
    for rows in &comparison.functions {
        let figure = |variant: usize| rows[variant]?.measures.get(comparison.decisive);
        let own = variants.clone().map(|variant| match (rows[variant], figure(variant)) {
            (Some(Row { error: Some(_), .. }), _) => "failed".to_owned(),
            (_, figure) => figure.map(|figure| figure.to_string()).unwrap_or_default(),
        });
        let differences = others.clone().map(|variant| match figure(variant).zip(figure(baseline)) {
            Some((own, other)) if own == other => "0".to_owned(),
            Some((own, other)) => format!("{:+}", own as i64 - other as i64),
            None => String::new(),
        });
        let first = rows.iter().flatten().take(1).flat_map(|row| [row.function.clone(), row.file.clone()]);
        table.rows.push(first.chain(own).chain(differences).collect());
    }
    table
}

fn write_assembly(out: &mut String, comparison: &Comparison<'_>) -> fmt::Result {
    writeln!(
        out,
        "<h3>Side by side: <code class=\"shown\"></code></h3>\n<p class=\"note\">A bar marks the hottest loop, and yellow \
         the instructions that the other side has fewer of.</p>\n<div class=\"panes\">"
    )?;
    let first = (0..comparison.variants.len()).find(|&variant| variant != comparison.baseline).unwrap_or(0);
    for initial in [first, comparison.baseline] {
        write!(out, "<div><select aria-label=\"Variant\">")?;
        for (index, row) in comparison.variants.iter().enumerate() {
            write!(
                out,
                "<option{}>{}</option>",
                if index == initial { " selected" } else { "" },
                Text(&row.variant)
            )?;
        }
        writeln!(out, "</select><p class=\"note\"></p><pre></pre></div>")?;
    }
    let pane = |row: &Option<&Row>| {
        let Row { measures, error, assembly, hottest_loop, .. } = (*row)?;
        Some(
            serde_json::json!({ "measures": measures, "error": error, "code": assembly, "hottest": hottest_loop }),
        )
    };
    let panes: Vec<Vec<_>> =
        comparison.functions.iter().map(|rows| rows.iter().map(pane).collect()).collect();
    // Nothing inside the element may look like a tag.
    let json = serde_json::to_string(&panes).expect("plain data").replace('<', "\\u003c");
    writeln!(out, "</div>\n<script type=\"application/json\">{json}</script>")
}

fn write_payoffs(out: &mut String, comparison: &Comparison<'_>) -> fmt::Result {
    for variant in 0..comparison.variants.len() {
        let Some(reference) = comparison.reference(variant) else { continue };
        let saved = format!("{} saved there", Measures::NAMES[comparison.decisive]);
        let mut table = Table::new(["rule", "kind", "place", "chosen in", "new in", &saved], 3);
        for (rule, payoff) in comparison.payoffs(variant, reference) {
            let counts =
                [payoff.functions as i64, payoff.new_in as i64, payoff.saved].map(|count| count.to_string());
            table.rows.push([[rule.name.clone(), rule.kind.clone(), rule.place()], counts].concat());
        }
        if table.rows.len() > 1 {
            let (own, other) = (Text(comparison.name(variant)), Text(comparison.name(reference)));
            writeln!(
                out,
                "<h3>The rules that paid: {own} against {other}</h3>\n<p class=\"note\">Counts of functions. \
                 A rule is new in a function if {other} did not choose it there. Each new rule is credited with \
                 all that the function saved; a variant that disables it tells its own share.</p>"
            )?;
            write_table(out, &table, "sortable")?;
        }
    }
    Ok(())
}

fn write_table(out: &mut String, table: &Table, class: &str) -> fmt::Result {
    write!(out, "<div class=\"{class}\"><table>")?;
    for (index, row) in table.rows.iter().enumerate() {
        let (before, tag, after) =
            if index == 0 { ("<thead>", "th", "</thead><tbody>") } else { ("", "td", "") };
        write!(out, "{before}<tr>")?;
        for (column, cell) in row.iter().enumerate() {
            let class = if column < table.text_columns { " class=\"text\"" } else { "" };
            write!(out, "<{tag}{class}>{}</{tag}>", Text(cell))?;
        }
        writeln!(out, "</tr>{after}")?;
    }
    writeln!(out, "</tbody></table></div>")
}
