//! A MaltParser feature model for the arc-eager algorithm. None of its own models reads FEATS.

const TAGGED: [&str; 6] = ["Stack[1]", "Stack[0]", "Input[0]", "Input[1]", "Input[2]", "Input[3]"];
const WORDED: [&str; 4] = ["head(Stack[0])", "Stack[0]", "Input[0]", "Input[1]"];
const ATTACHED: [&str; 4] = ["Stack[0]", "ldep(Stack[0])", "rdep(Stack[0])", "ldep(Input[0])"];
/// Clusters at more places than these lowered LAS on development data.
const WITH_FEATURES: [&str; 2] = ["Stack[0]", "Input[0]"];

pub fn feature_model() -> String {
    let tag = |token: &str| format!("InputColumn(POSTAG, {token})");
    let relation = |token: &str| format!("OutputColumn(DEPREL, {token})");
    let [tags, relations] = [TAGGED.map(tag).to_vec(), ATTACHED.map(relation).to_vec()];
    let mut features = [tags.clone(), relations.clone()].concat();
    features.extend(WORDED.map(|token| format!("InputColumn(FORM, {token})")));
    features.extend(tags.windows(3).map(|three| format!("Merge3({})", three.join(", "))));
    features.extend([
        format!("Merge({}, {})", tags[1], tags[2]),
        format!("Merge({}, {})", tags[1], relations[0]),
        format!("Merge({}, {})", tags[2], relations[3]),
        format!("Merge3({}, {}, {})", tags[1], relations[1], relations[2]),
    ]);
    // Read as one symbol, FEATS is too sparse to learn from.
    features.extend(WITH_FEATURES.map(|token| format!(r"Split(InputColumn(FEATS, {token}),\|)")));
    let lines: Vec<String> =
        features.iter().map(|feature| format!("    <feature>{feature}</feature>\n")).collect();
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<featuremodels>\n  <featuremodel name=\"wordkin\">\n{}  \
         </featuremodel>\n</featuremodels>\n",
        lines.concat()
    )
}
