//! Feature models for MaltParser. None of its own reads FEATS.

use super::Companion;
use crate::error::listing;
use crate::{Result, invalid};

/// Algorithms that have the same names for the tokens of a parser state.
struct Family {
    algorithms: &'static [&'static str],
    extension: &'static str,
    /// Tokens in the order of the sentence. The next arc would join the second and the third.
    tokens: [&'static str; 6],
    /// Other tokens whose tags matter.
    set_aside: &'static [&'static str],
    /// Whether an arc is made only when its dependent is complete, so that neither of the two has a head yet.
    is_bottom_up: bool,
    /// Whether the right one of the two can have a head already.
    right_may_be_attached: bool,
}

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

/// A model for each family. The first suits the default algorithm.
pub fn feature_models() -> Vec<Companion> {
    FAMILIES.iter().map(Family::companion).collect()
}

/// The model for a value of MaltParser's `-a`.
pub fn feature_model_for(algorithm: &str) -> Result<Companion> {
    let family = FAMILIES
        .iter()
        .find(|family| family.algorithms.contains(&algorithm));
    family.map(Family::companion).ok_or_else(|| {
        let known = listing(FAMILIES.iter().flat_map(|family| family.algorithms));
        invalid!("MaltParser has no algorithm `{algorithm}`; its algorithms are: {known}")
    })
}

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
        }
    }

    fn features(&self) -> Vec<String> {
        let tag = |token: &str| format!("InputColumn(POSTAG, {token})");
        let relation = |token: &str| format!("OutputColumn(DEPREL, {token})");
        let word = |token: &str| format!("InputColumn(FORM, {token})");
        let dependents =
            |token: &str| ["ldep", "rdep"].map(|side| relation(&format!("{side}({token})")));
        let with_dependents =
            |token: &str| format!("Merge3({}, {})", tag(token), dependents(token).join(", "));
        let with_relation = |token: &str| format!("Merge({}, {})", tag(token), relation(token));
        let [_, left, right, next, ..] = self.tokens;
        let [first_under_right, _] = dependents(right);
        let tags = self.tokens.map(tag);

        let mut features = tags.to_vec();
        features.extend(self.set_aside.iter().copied().map(tag));
        if self.is_bottom_up {
            features.extend([left, right].map(dependents).concat());
        } else {
            features.push(relation(left));
            features.extend(dependents(left));
            features.push(first_under_right.clone());
            features.push(word(&format!("head({left})")));
        }
        features.extend([left, right, next].map(word));
        features.extend(
            tags.windows(3)
                .map(|three| format!("Merge3({})", three.join(", "))),
        );
        features.push(format!("Merge({}, {})", tag(left), tag(right)));
        if self.is_bottom_up {
            features.push(with_dependents(right));
        } else {
            features.push(with_relation(left));
            features.push(format!("Merge({}, {first_under_right})", tag(right)));
        }
        features.push(with_dependents(left));
        if self.right_may_be_attached {
            features.extend([relation(right), with_relation(right)]);
        }
        // Read as one symbol, FEATS is too sparse to learn from. At more than two tokens, it lowered LAS.
        features
            .extend([left, right].map(|token| format!(r"Split(InputColumn(FEATS, {token}),\|)")));
        features
    }
}
