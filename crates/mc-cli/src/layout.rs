//! The arguments that settle the layout of an input file.

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use mc_formats::{Columns, Format, Layout};

#[derive(Args)]
pub(crate) struct LayoutArguments<F: Format + Send + Sync> {
    /// The format of the input file [default: judged from its contents]
    #[arg(long, ignore_case = true, value_parser = format_parser::<F>())]
    format: Option<F>,
    /// Read only these columns of a table, in this order: headings, numbers from 1, or ranges such as 2-5
    #[arg(long, value_name = "A,B,…")]
    columns: Option<Columns>,
}

impl<F: Format + Send + Sync> LayoutArguments<F> {
    pub(crate) fn get(&self) -> Layout<F> {
        Layout { format: self.format, columns: self.columns.clone() }
    }
}

fn format_parser<F: Format + Send + Sync>() -> impl TypedValueParser<Value = F> {
    let names = F::ALL.iter().map(|format| format.name());
    PossibleValuesParser::new(names).try_map(|name| F::named(&name))
}
