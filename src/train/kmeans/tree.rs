//! A tree over K-means clusters, by merging the pair that loses the least of K-means' own objective.

use crate::math::Matrix;
use crate::math::dense::{add_scaled, dot};
use crate::table::Merge;

/// `cluster_of` has each row's cluster. Of two children, the one with the lower-numbered cluster gets the bit 0.
pub fn merge_order(rows: &Matrix, cluster_of: &[u32], clusters: usize) -> Vec<Merge> {
    let mut sums = Matrix::zeros(clusters, rows.stride());
    cluster_of
        .iter()
        .enumerate()
        .for_each(|(row, &cluster)| add_scaled(sums.row_mut(cluster as usize), 1.0, rows.row(row)));
    let product = |cell: usize| f64::from(dot(sums.row(cell / clusters), sums.row(cell % clusters)));
    let mut products: Vec<f64> = (0..clusters * clusters).map(product).collect();
    let (mut open, mut nodes): (Vec<usize>, Vec<u32>) =
        ((0..clusters).collect(), (0..clusters as u32).collect());

    // `|a| + |b| - |a + b|`
    let loss = |products: &[f64], a: usize, b: usize| {
        let (aa, ab, bb) =
            (products[a * clusters + a], products[a * clusters + b], products[b * clusters + b]);
        (aa.max(0.0).sqrt() + bb.max(0.0).sqrt() - (aa + 2.0 * ab + bb).max(0.0).sqrt(), b)
    };
    let lesser = |x: (f64, usize), y: (f64, usize)| if y < x { y } else { x };
    let nearest = |products: &[f64], open: &[usize], a: usize| {
        open.iter().filter(|&&b| b != a).map(|&b| loss(products, a, b)).fold((f64::INFINITY, a), lesser)
    };
    let mut partners: Vec<(f64, usize)> = open.iter().map(|&a| nearest(&products, &open, a)).collect();
    let merge = |parent: u32| {
        let (_, a) = open.iter().map(|&a| (partners[a].0, a)).fold((f64::INFINITY, open[0]), lesser);
        let (kept, gone) = (a.min(partners[a].1), a.max(partners[a].1));
        for &other in &open {
            products[kept * clusters + other] += products[gone * clusters + other];
        }
        for &other in &open {
            products[other * clusters + kept] += products[other * clusters + gone];
        }
        open.retain(|&other| other != gone);
        for &other in &open {
            partners[other] = match other == kept || [kept, gone].contains(&partners[other].1) {
                true => nearest(&products, &open, other),
                false => lesser(partners[other], loss(&products, other, kept)),
            };
        }
        [std::mem::replace(&mut nodes[kept], parent), nodes[gone]]
    };
    (clusters as u32..).take(clusters - 1).map(merge).collect()
}
