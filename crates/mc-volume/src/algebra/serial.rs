//! Dense matrices as they travel in a plan.

/// A matrix as its height and its columns.
pub(crate) mod matrix {
    use faer::Mat;
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub(crate) fn serialize<S: Serializer>(matrix: &Mat<f64>, to: S) -> Result<S::Ok, S::Error> {
        (matrix.nrows(), crate::algebra::dense::columns(matrix).collect::<Vec<_>>()).serialize(to)
    }

    pub(crate) fn deserialize<'a, D: Deserializer<'a>>(from: D) -> Result<Mat<f64>, D::Error> {
        let (rows, columns) = <(usize, Vec<Vec<f64>>)>::deserialize(from)?;
        if columns.iter().any(|column| column.len() != rows) {
            return Err(Error::custom("the columns of a matrix differ in length"));
        }
        Ok(Mat::from_fn(rows, columns.len(), |i, j| columns[j][i]))
    }
}

/// The same, for a matrix that may be absent.
pub(crate) mod optional_matrix {
    use faer::Mat;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    #[derive(Serialize, Deserialize)]
    struct Present(#[serde(with = "super::matrix")] Mat<f64>);

    pub(crate) fn serialize<S: Serializer>(
        matrix: &Option<Mat<f64>>,
        to: S,
    ) -> Result<S::Ok, S::Error> {
        matrix.clone().map(Present).serialize(to)
    }

    pub(crate) fn deserialize<'a, D: Deserializer<'a>>(
        from: D,
    ) -> Result<Option<Mat<f64>>, D::Error> {
        Ok(Option::deserialize(from)?.map(|Present(matrix)| matrix))
    }
}
