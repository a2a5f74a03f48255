//! Finds a feature's value in FEATS, in the notations of several treebanks.

/// The most letters in a code of TüBa-D/Z, such as `3sis`.
const LONGEST_CODE: usize = 4;

/// The value of a feature that is named as in UD. Singular and plural get UD's spelling too.
pub(super) fn value_of<'a>(feature: &str, feats: &'a str) -> Option<&'a str> {
    let value = named_value(feature, feats)
        .or_else(|| bare_value(feature, feats))
        .or_else(|| coded_value(feature, feats))?;
    match value {
        // The German treebanks write a star for a value that is underspecified.
        "*" => None,
        "sg" | "Sg" => Some("sing"),
        "pl" | "Pl" => Some("plur"),
        _ => Some(value),
    }
}

/// Reads the notation of UD (`Number=Sing`) and Mate (`number=sg`).
fn named_value<'a>(feature: &str, feats: &'a str) -> Option<&'a str> {
    let mut items = feats.split('|').filter_map(|item| item.split_once('='));
    let (_, value) = items.find(|(name, _)| name.eq_ignore_ascii_case(feature))?;
    Some(value)
}

/// Reads the notation of TIGER, which lists values without their names: `Nom.Sg.Masc`.
fn bare_value<'a>(feature: &str, feats: &'a str) -> Option<&'a str> {
    let values = german_values(feature);
    let is_value = |item: &&str| values.iter().any(|value| item.eq_ignore_ascii_case(value));
    feats.split(['|', '.']).find(is_value)
}

/// Reads the notation of TüBa-D/Z, which has the first letter of each value: `nsm`.
fn coded_value(feature: &str, code: &str) -> Option<&'static str> {
    if code.len() > LONGEST_CODE {
        return None;
    }
    let letter = letter_for(feature, code.as_bytes())?;
    let mut values = german_values(feature).iter().copied();
    values.find(|value| value.as_bytes().starts_with(&[letter]))
}

/// The letter of a TüBa-D/Z code that stands for a feature.
///
/// A nominal has case, number and gender (`nsm`), and a personal pronoun adds its person (`nsm3`).
/// A finite verb begins with person and number (`3sis`). The other letters show which kind it is.
fn letter_for(feature: &str, code: &[u8]) -> Option<u8> {
    let is_case = |letter| matches!(letter, b'n' | b'g' | b'd' | b'a' | b'*');
    let is_number = |letter| matches!(letter, b's' | b'p' | b'*');
    let is_gender = |letter| matches!(letter, b'm' | b'f' | b'n' | b'*');
    let is_person = |letter| matches!(letter, b'1'..=b'3');
    match (feature, code) {
        ("Case", &[case, number, gender, ..]) if is_number(number) && is_gender(gender) => {
            Some(case)
        }
        ("Gender", &[case, number, gender, ..]) if is_case(case) && is_number(number) => {
            Some(gender)
        }
        ("Number", &[first, number, ..]) if is_case(first) || is_person(first) => Some(number),
        ("Person", &[person, b's' | b'p', ..]) if is_person(person) => Some(person),
        ("Person", &[_, b's' | b'p', _, person]) => Some(person),
        _ => None,
    }
}

/// The values by which a feature is recognised in a notation that does not name it.
fn german_values(feature: &str) -> &'static [&'static str] {
    match feature {
        "Case" => &["nom", "gen", "dat", "acc"],
        "Gender" => &["masc", "fem", "neut"],
        "Number" => &["sg", "pl"],
        "Person" => &["1", "2", "3"],
        _ => &[],
    }
}
