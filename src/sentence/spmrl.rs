//! The lemmas and morphology that the SPMRL shared tasks put into labels, as in
//! `(NC##lem=chat|g=m## chats)`.

use super::{Column, Sentence, escape};

const DELIMITER: &str = "##";
const LEMMA_PREFIX: &str = "lem=";

impl Sentence {
    /// The annotation behind a token's tag, with its delimiters. It is empty if there is none.
    pub(crate) fn label_annotation(&self, token: usize) -> &str {
        if !self.has_joined_labels() {
            return "";
        }
        let tag = self.cell(token, Column::Xpos);
        let form = self.cell(token, Column::Form);
        let (Some(tag), Some(form)) = (tag, form) else {
            return "";
        };
        // The reader leaves the annotation out of both cells.
        let cells = &self.skeleton.cells;
        let between = cells[tag].end as usize..cells[form].start as usize;
        self.text.get(between).unwrap_or_default().trim_ascii()
    }

    /// Supplies the tokens' lemmas and morphology from their annotations, if the tree has any.
    #[inline]
    pub(crate) fn read_label_annotations(&mut self) {
        if !self.skeleton.has_annotated_labels {
            return;
        }
        let mut lemmas = Vec::new();
        let mut morphology = Vec::new();
        for token in self.tokens() {
            let items = without_delimiters(self.label_annotation(token));
            lemmas.push(lemma_in(items));
            morphology.push(morphology_in(items));
        }
        self.supply(Column::Lemma, lemmas.iter().map(String::as_str));
        self.supply(Column::Feats, morphology.iter().map(String::as_str));
    }
}

fn without_delimiters(annotation: &str) -> &str {
    let end = annotation.len().saturating_sub(DELIMITER.len());
    annotation.get(DELIMITER.len()..end).unwrap_or_default()
}

fn lemma_in(items: &str) -> String {
    let lemma = items
        .split('|')
        .find_map(|item| item.strip_prefix(LEMMA_PREFIX));
    escape::unescape_leaf(lemma.unwrap_or_default()).into_owned()
}

fn morphology_in(items: &str) -> String {
    let is_feature = |item: &&str| !item.starts_with(LEMMA_PREFIX) && !matches!(*item, "" | "_");
    let features: Vec<&str> = items.split('|').filter(is_feature).collect();
    features.join("|")
}
