//! A bounded body around the origin, in the form that walks query.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use faer::Mat;

use crate::algebra::dense::{add_scaled, combine};
use crate::body::{Affine, Curved, Test, Tiling};

/// The points whose *image* under one affine map passes simple tests.
///
/// The image lists nᵢ · y for each facet, which must be at most 1, and then the argument of each
/// curved constraint. A walk keeps the image of its point, so a trial step costs no matrix product.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Region {
    /// The nᵢ, as columns.
    #[serde(with = "crate::algebra::serial::matrix")]
    pub(crate) normals: Mat<f64>,
    pub(crate) curved: Vec<Curved>,
    /// The linear part of the map. It repeats the normals, so it is made only for walks that use it.
    #[serde(skip)]
    linear: OnceLock<Mat<f64>>,
    /// The image of the origin.
    offset: Vec<f64>,
}

impl Region {
    pub(crate) fn new(normals: Mat<f64>, curved: Vec<Curved>) -> Self {
        let mut offset = vec![0.0; normals.ncols()];
        offset.extend(curved.iter().flat_map(|part| &part.map.offset));
        Self { normals, curved, linear: OnceLock::new(), offset }
    }

    /// The linear part of the map, whose columns are the images of the axes.
    #[inline]
    pub(crate) fn linear(&self) -> &Mat<f64> {
        self.linear.get_or_init(|| {
            let mut linear = Mat::zeros(self.image_size(), self.dimension());
            for k in 0..self.dimension() {
                let curved =
                    self.curved.iter().flat_map(|part| part.map.linear.column(k).data.into_slice());
                let entries = self.normals.row(k).iter().chain(curved);
                linear
                    .col_as_slice_mut(k)
                    .iter_mut()
                    .zip(entries)
                    .for_each(|(to, from)| *to = *from);
            }
            linear
        })
    }

    /// The numbers in an image.
    pub(crate) fn image_size(&self) -> usize {
        self.offset.len()
    }

    pub(crate) fn dimension(&self) -> usize {
        self.normals.nrows()
    }

    /// If the region is a tiled body and no less, that tiling and the map into its coordinates.
    pub(crate) fn tiling(&self) -> Option<(&Arc<Tiling>, &Affine)> {
        let [Curved { test: Some(Test::Tiling(tiling)), map, .. }] = &self.curved[..] else {
            return None;
        };
        (self.normals.ncols() == 0 && map.linear.is_square()).then_some((tiling, map))
    }

    pub(crate) fn image(&self, point: &[f64]) -> Vec<f64> {
        let mut image = combine(self.linear(), point);
        add_scaled(&mut image, 1.0, &self.offset);
        image
    }

    /// Writes the image of `factor` times the point with this image.
    pub(crate) fn scale_image(&self, image: &[f64], factor: f64, out: &mut [f64]) {
        let pairs = image.iter().zip(&self.offset);
        out.iter_mut()
            .zip(pairs)
            .for_each(|(out, (x, origin))| *out = origin + factor * (x - origin));
    }

    pub(crate) fn contains(&self, point: &[f64]) -> bool {
        self.admits(&self.image(point))
    }

    /// Whether the point with this image is a member.
    pub(crate) fn admits(&self, image: &[f64]) -> bool {
        image[..self.normals.ncols()].iter().fold(true, |inside, &height| inside & (height <= 1.0))
            && self.parts().all(|(part, range)| part.admits(&image[range]))
    }

    /// An interval that holds every t for which `image + t · slope` is admitted. It is exact
    /// unless there are membership tests.
    pub(crate) fn chord(&self, image: &[f64], slope: &[f64]) -> Chord {
        // Rates of approach, not distances: they need no branch, and a zero slope does no harm.
        let rates = image[..self.normals.ncols()].iter().zip(slope);
        let rates = rates.map(|(height, slope)| slope / (1.0 - height).max(f64::MIN_POSITIVE));
        let (back, ahead) = rates.fold((-0.0, 0.0), |(back, ahead), rate| {
            (if rate < back { rate } else { back }, if rate > ahead { rate } else { ahead })
        });
        self.parts().fold(Chord { low: 1.0 / back, high: 1.0 / ahead }, |chord, (part, range)| {
            let slope = slope[range.clone()].iter().map(|slope| slope / part.outer.radius);
            chord.within_unit_ball(part.outer.normalised(&image[range]).zip(slope))
        })
    }

    /// Normals of a polytope around the region: its own, and a box for each curved constraint.
    pub(crate) fn enclosure(&self) -> Mat<f64> {
        let mut sides: Vec<(usize, f64)> = (0..self.normals.ncols()).map(|i| (i, 1.0)).collect();
        for (part, range) in self.parts() {
            for (i, origin) in range.clone().zip(part.outer.normalised(&self.offset[range])) {
                sides.extend([1.0, -1.0].map(|end| (i, (end - origin) * part.outer.radius)));
            }
        }
        let linear = self.linear();
        Mat::from_fn(self.dimension(), sides.len(), |k, j| linear[(sides[j].0, k)] / sides[j].1)
    }

    /// Each curved constraint, with the place of its argument in the image.
    fn parts(&self) -> impl Iterator<Item = (&Curved, Range<usize>)> {
        self.curved.iter().scan(self.normals.ncols(), |end, part| {
            let start = std::mem::replace(end, *end + part.map.offset.len());
            Some((part, start..*end))
        })
    }
}

/// An interval of steps along a line. It contains 0, the current point.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Chord {
    pub(crate) low: f64,
    pub(crate) high: f64,
}

impl Chord {
    /// The part where |x + t · v| ≤ 1, given the pairs (xⱼ, vⱼ).
    pub(crate) fn within_unit_ball(self, line: impl Iterator<Item = (f64, f64)>) -> Self {
        let (xx, xv, vv) = line
            .fold((0.0, 0.0, 0.0), |sums, (x, v)| (sums.0 + x * x, sums.1 + x * v, sums.2 + v * v));
        if vv == 0.0 {
            return self;
        }
        let root = (xv * xv + vv * (1.0 - xx).max(0.0)).sqrt();
        Self { low: self.low.max((-xv - root) / vv), high: self.high.min((root - xv) / vv) }
    }
}
