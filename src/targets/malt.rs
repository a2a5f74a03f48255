//! CoNLL-X for MaltParser, with feature models, since none of its own reads FEATS.

use super::{WITHOUT_DEPS_AND_MISC, fill_fine_tags};
use wordkin::format::{FineTag, write_ten_columns};
use wordkin::transform::{Companion, Profile, Sink, Target};
use wordkin::{Column, Result, Sentence};

/// MaltParser, with any of its algorithms.
#[derive(Clone, Copy, Debug)]
pub struct Malt;

impl Target for Malt {
    fn profile(&self) -> Profile {
        let summary = "MaltParser: CoNLL-X, and a feature model that reads FEATS";
        Profile {
            reads: WITHOUT_DEPS_AND_MISC,
            rewrites: &[Column::Xpos],
            ..Profile::named("malt", summary)
        }
    }

    /// The feature models read the fifth column, so it must not be blank.
    fn write(&self, sentence: &mut Sentence, sink: Sink<'_>) -> Result<()> {
        write_ten_columns(sentence, FineTag::Coarse, sink.text);
        Ok(())
    }

    fn finish(&self, sentence: &mut Sentence, _: &[String]) {
        fill_fine_tags(sentence);
    }

    /// All ten columns are written, so a feature model of the user's own can read any.
    fn loses(&self, _: Column, _: &Sentence) -> bool {
        false
    }

    fn companions(&self) -> Vec<Companion> {
        FAMILIES.iter().map(Family::companion).collect()
    }
}

/// Algorithms that have the same names for the tokens of a parser state.
struct Family {
    algorithms: &'static [&'static str],
    extension: &'static str,
    /// Tokens in the order of the sentence. The next arc would join the second and the third.
    tokens: [&'static str; 6],
    /// Other tokens whose tags matter.
    set_aside: &'static [&'static str],
    /// Whether an arc is made only when its dependent is complete. Neither of its two tokens can
    /// then have a head yet.
    is_bottom_up: bool,
    /// Whether the right token of the next arc can have a head already.
    right_may_be_attached: bool,
}

/// The first family has the default algorithm.
const FAMILIES: [Family; 4] = [
    Family {
        algorithms: &["nivreeager", "nivrestandard", "planar"],
        extension: "features.xml",
        tokens: [
            "Stack[1]", "Stack[0]", "Input[0]", "Input[1]", "Input[2]", "Input[3]",
        ],
        set_aside: &[],
        is_bottom_up: false,
        right_may_be_attached: false,
    },
    Family {
        algorithms: &["stackproj", "stackeager", "stacklazy"],
        extension: "features-stack.xml",
        tokens: [
            "Stack[2]",
            "Stack[1]",
            "Stack[0]",
            "Lookahead[0]",
            "Lookahead[1]",
            "Lookahead[2]",
        ],
        set_aside: &["Input[0]"],
        is_bottom_up: true,
        right_may_be_attached: false,
    },
    Family {
        algorithms: &["covproj", "covnonproj"],
        extension: "features-covington.xml",
        tokens: [
            "Left[1]", "Left[0]", "Right[0]", "Right[1]", "Right[2]", "Right[3]",
        ],
        set_aside: &["LeftContext[0]", "RightContext[0]"],
        is_bottom_up: false,
        right_may_be_attached: true,
    },
    Family {
        algorithms: &["2planar"],
        extension: "features-2planar.xml",
        tokens: [
            "ActiveStack[1]",
            "ActiveStack[0]",
            "Input[0]",
            "Input[1]",
            "Input[2]",
            "Input[3]",
        ],
        set_aside: &["InactiveStack[0]", "InactiveStack[1]"],
        is_bottom_up: false,
        right_may_be_attached: true,
    },
];

impl Family {
    fn companion(&self) -> Companion {
        let mut text = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<featuremodels>\n".to_owned();
        text.push_str("  <featuremodel name=\"wordkin\">\n");
        for feature in self.features() {
            text.extend(["    <feature>", &feature, "</feature>\n"]);
        }
        text.push_str("  </featuremodel>\n</featuremodels>\n");
        let comment = format!(
            "<!-- For -a {}, and wordkin's pipeline VERSION. -->\n",
            self.algorithms.join(" or ")
        );
        Companion {
            extension: self.extension,
            text,
            comment,
            algorithms: self.algorithms,
        }
    }

    fn features(&self) -> Vec<String> {
        let [_, left, right, next, ..] = self.tokens;
        let [first_under_right, _] = dependents(right);
        let tags = self.tokens.map(tag);

        let mut features = tags.to_vec();
        features.extend(self.set_aside.iter().copied().map(tag));
        features.extend(if self.is_bottom_up {
            [left, right].map(dependents).concat()
        } else {
            let [first_under_left, last_under_left] = dependents(left);
            let head_word = word(&format!("head({left})"));
            vec![
                relation(left),
                first_under_left,
                last_under_left,
                first_under_right.clone(),
                head_word,
            ]
        });
        features.extend([left, right, next].map(word));
        for three in tags.windows(3) {
            features.push(format!("Merge3({})", three.join(", ")));
        }
        features.push(format!("Merge({}, {})", tag(left), tag(right)));
        if self.is_bottom_up {
            features.push(tag_with_dependents(right));
        } else {
            features.push(tag_with_relation(left));
            features.push(format!("Merge({}, {first_under_right})", tag(right)));
        }
        features.push(tag_with_dependents(left));
        if self.right_may_be_attached {
            features.extend([relation(right), tag_with_relation(right)]);
        }
        // Reading FEATS at more than these two tokens lowered LAS.
        features.extend([left, right].map(each_feature));
        features
    }
}

fn tag(token: &str) -> String {
    format!("InputColumn(POSTAG, {token})")
}

fn word(token: &str) -> String {
    format!("InputColumn(FORM, {token})")
}

fn relation(token: &str) -> String {
    format!("OutputColumn(DEPREL, {token})")
}

/// The relations of a token's leftmost and rightmost dependents.
fn dependents(token: &str) -> [String; 2] {
    ["ldep", "rdep"].map(|side| relation(&format!("{side}({token})")))
}

fn tag_with_dependents(token: &str) -> String {
    format!("Merge3({}, {})", tag(token), dependents(token).join(", "))
}

fn tag_with_relation(token: &str) -> String {
    format!("Merge({}, {})", tag(token), relation(token))
}

/// FEATS is split into its items, since as one symbol it is too sparse to learn from.
fn each_feature(token: &str) -> String {
    format!(r"Split(InputColumn(FEATS, {token}),\|)")
}
