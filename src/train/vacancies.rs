//! Keeps a partition free of empty clusters.

/// The clusters that no member has yet.
pub struct Vacancies {
    sizes: Vec<u32>,
    empty: Vec<u32>,
}

impl Vacancies {
    pub fn among(clusters: usize, cluster_of_each: impl Iterator<Item = u32>) -> Self {
        let mut sizes = vec![0; clusters];
        cluster_of_each.for_each(|cluster| sizes[cluster as usize] += 1);
        Self {
            empty: (0..clusters as u32)
                .filter(|&cluster| sizes[cluster as usize] == 0)
                .collect(),
            sizes,
        }
    }

    pub fn are_filled(&self) -> bool {
        self.empty.is_empty()
    }

    /// Moves a member to an empty cluster, if there is one and its own cluster can spare it.
    pub fn offer(&mut self, cluster: &mut u32) {
        if self.sizes[*cluster as usize] > 1
            && let Some(vacancy) = self.empty.pop()
        {
            self.sizes[std::mem::replace(cluster, vacancy) as usize] -= 1;
        }
    }
}
