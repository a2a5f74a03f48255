//! Keeps a partition free of empty clusters.

/// The empty clusters of a partition, which members of the others can be moved into.
pub struct Vacancies {
    /// Each cluster's number of members. A vacancy stays at zero once it is filled.
    sizes: Vec<u32>,
    empty: Vec<u32>,
}

impl Vacancies {
    /// Finds which of the clusters are empty, given the cluster of each member.
    pub fn among(clusters: usize, cluster_of_each: impl Iterator<Item = u32>) -> Self {
        let mut sizes = vec![0; clusters];
        for cluster in cluster_of_each {
            sizes[cluster as usize] += 1;
        }
        let empty = (0..clusters as u32)
            .filter(|&cluster| sizes[cluster as usize] == 0)
            .collect();
        Self { sizes, empty }
    }

    pub fn are_filled(&self) -> bool {
        self.empty.is_empty()
    }

    /// Changes a member's `cluster` to an empty one, if any is left and the member is not alone.
    pub fn fill_from(&mut self, cluster: &mut u32) {
        let size = &mut self.sizes[*cluster as usize];
        if *size > 1
            && let Some(vacancy) = self.empty.pop()
        {
            *size -= 1;
            *cluster = vacancy;
        }
    }
}
