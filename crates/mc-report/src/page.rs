//! One HTML page, with no script and nothing to fetch.

use html_escape::encode_text;

use crate::Plot;

const STYLE: &str = "\
body { font: 15px/1.5 system-ui, sans-serif; color: #1c1f23; max-width: 1100px; margin: 2em auto; padding: 0 1em }
h2 { margin: 2em 0 0.2em; font-size: 1.15em }
table { border-collapse: collapse; margin: 0.8em 0; font-variant-numeric: tabular-nums }
th, td { padding: 0.2em 1.4em 0.2em 0; text-align: left; border-bottom: 1px solid #dde1e6 }
.alarm { color: #b3261e; font-weight: 600 }
.plots { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(480px, 100%), 1fr)); gap: 1em }
svg { width: 100%; height: auto }";

/// A page that is built from the top down. All text is escaped.
#[derive(Clone, Debug)]
pub struct Page {
    title: String,
    body: String,
}

impl Page {
    /// An empty page under a title.
    pub(crate) fn new(title: &str) -> Self {
        Self { title: encode_text(title).into(), body: String::new() }
    }

    /// Adds a heading.
    pub(crate) fn heading(&mut self, text: &str) {
        self.body += &element("h2", text);
    }

    /// Adds a paragraph.
    pub(crate) fn paragraph(&mut self, text: &str) {
        self.body += &element("p", text);
    }

    /// Adds a table. Each row says whether it should stand out as a fault.
    pub(crate) fn table<const N: usize>(
        &mut self,
        header: [&str; N],
        rows: impl IntoIterator<Item = ([impl Into<Cell>; N], bool)>,
    ) {
        self.body +=
            &format!("<table><tr>{}</tr>", header.map(|name| element("th", name)).concat());
        for (cells, is_alarm) in rows {
            let class = if is_alarm { " class=\"alarm\"" } else { "" };
            self.body +=
                &format!("<tr{class}>{}</tr>", cells.map(|cell| cell.into().html()).concat());
        }
        self.body += "</table>\n";
    }

    /// Adds plots, side by side where they fit.
    pub(crate) fn plots(&mut self, plots: &[Plot]) {
        self.body += &format!(
            "<div class=\"plots\">{}</div>\n",
            plots.iter().map(Plot::svg).collect::<String>()
        );
    }

    /// The whole document.
    pub fn html(&self) -> String {
        let Self { title, body } = self;
        format!(
            "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\
             <meta name=\"viewport\" content=\"width=device-width\"><title>{title}</title>\n\
             <style>{STYLE}</style></head>\n<body><h1>{title}</h1>\n{body}</body></html>\n"
        )
    }
}

/// The contents of a cell of a table.
#[derive(Clone, Debug)]
pub(crate) struct Cell(String);

impl Cell {
    /// Takes markup that holds no text of the user's.
    pub(crate) fn drawing(svg: String) -> Self {
        Self(svg)
    }

    fn html(&self) -> String {
        format!("<td>{}</td>\n", self.0)
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self(encode_text(&text).into())
    }
}

fn element(tag: &str, text: &str) -> String {
    format!("<{tag}>{}</{tag}>\n", encode_text(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_text_is_escaped() {
        let mut page = Page::new("<x>");
        page.heading("<x>");
        page.paragraph("<x>");
        page.table(["<x>"], [(["<x>".to_owned()], false)]);
        let html = page.html();
        assert_eq!(["<x>", "&lt;x&gt;"].map(|text| html.matches(text).count()), [0, 6]);
    }
}
