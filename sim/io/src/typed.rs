//! Numbers, lists and names as people type them.

use itertools::Itertools;

/// Typed text that could not be understood. The message repeats it and gives the accepted form.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct TypedError(String);

/// Reads a whole number: `1000000`, `1_000_000`, `1e6`, `2.5e3` or `0xff`.
pub fn number<T: TryFrom<u64>>(text: &str) -> Result<T, TypedError> {
    let text = text.trim();
    let plain = text.replace('_', "").to_ascii_lowercase();
    let value = match plain.strip_prefix("0x") {
        Some(hex) => digits(hex, 16),
        None => decimal(&plain),
    };
    let value = value.ok_or_else(|| {
        TypedError(format!("`{text}` is not a whole number such as 12, 1_000, 1e6 or 0xff"))
    })?;
    u64::try_from(value)
        .ok()
        .and_then(|value| T::try_from(value).ok())
        .ok_or_else(|| TypedError(format!("`{text}` is too large")))
}

/// Reads a [`number`] that may have a minus sign.
pub fn integer(text: &str) -> Result<i64, TypedError> {
    match text.trim().strip_prefix('-') {
        Some(size) => number::<i64>(size).map(|size| -size),
        None => number(text),
    }
}

/// Saturates, so that a huge number is reported as too large and not as malformed.
fn digits(text: &str, radix: u32) -> Option<u128> {
    let well_formed = !text.is_empty() && text.chars().all(|digit| digit.is_digit(radix));
    well_formed.then(|| u128::from_str_radix(text, radix).unwrap_or(u128::MAX))
}

fn decimal(text: &str) -> Option<u128> {
    // Without an exponent a point is refused: 1.000 is one to some and a thousand to others.
    let Some((mantissa, exponent)) = text.split_once('e') else {
        return digits(text, 10);
    };
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let fraction = fraction.trim_end_matches('0');
    let exponent = digits(exponent.strip_prefix('+').unwrap_or(exponent), 10)?;
    let zeros = exponent.checked_sub(fraction.len() as u128)?.min(38) as u32;
    Some(digits(&format!("{whole}{fraction}"), 10)?.saturating_mul(10u128.pow(zeros)))
}

/// Splits a list at commas, semicolons and white space. Brackets around it are ignored.
pub fn items(text: &str) -> impl Iterator<Item = &str> {
    text.trim()
        .trim_start_matches('[')
        .trim_end_matches(']')
        .split(|c: char| c == ',' || c == ';' || c.is_whitespace())
        .filter(|item| !item.is_empty())
}

/// Reads a list of at least one [`number`].
pub fn numbers<T: TryFrom<u64>>(text: &str) -> Result<Vec<T>, TypedError> {
    let list: Vec<T> = items(text).map(number).try_collect()?;
    if list.is_empty() {
        return Err(TypedError("the list is empty; write numbers such as 5,2,9".into()));
    }
    Ok(list)
}

/// The text on each side of a range's `..=`, `..` or `-`.
pub fn range_ends(text: &str) -> Option<(&str, &str)> {
    ["..=", "..", "-"].iter().find_map(|dots| text.split_once(dots))
}

const MAX_SIZES: usize = 4096;

/// Reads numbers and ranges that include both ends: `8`, `2..9`, `2-9` or `4,8,16..18`.
pub fn sizes(text: &str) -> Result<Vec<usize>, TypedError> {
    let mut list = Vec::new();
    for item in items(text) {
        let ends = range_ends(item);
        let (low, high) = ends.filter(|(low, _)| !low.is_empty()).unwrap_or((item, item));
        let (low, high): (usize, usize) = (number(low)?, number(high)?);
        if low > high {
            return Err(TypedError(format!("the range `{item}` runs backwards")));
        }
        if high - low >= MAX_SIZES - list.len() {
            return Err(TypedError(format!("`{text}` names more than {MAX_SIZES} sizes")));
        }
        list.extend(low..=high);
    }
    if list.is_empty() {
        return Err(TypedError("give a size such as 8, or a range such as 2..9".into()));
    }
    Ok(list)
}

/// Finds `text` among `known`, in any letter case and with `_` for `-`.
///
/// `kind` says what is being named, such as "board". A near miss gets a suggestion.
pub fn choice<'a, T: Copy>(
    kind: &str,
    text: &str,
    known: impl IntoIterator<Item = T>,
    name_of: impl Fn(T) -> &'a str,
) -> Result<T, TypedError> {
    let fold = |name: &str| name.trim().to_lowercase().replace(['_', ' '], "-");
    let wanted = fold(text);
    let (choices, known): (Vec<T>, Vec<&str>) =
        known.into_iter().map(|it| (it, name_of(it))).unzip();
    if let Some(found) = known.iter().position(|name| fold(name) == wanted) {
        return Ok(choices[found]);
    }
    let nearest = known
        .iter()
        .map(|name| (strsim::jaro_winkler(&fold(name), &wanted), name))
        .filter(|(likeness, _)| *likeness > 0.8)
        .max_by(|a, b| a.0.total_cmp(&b.0));
    let hint = match nearest {
        Some((_, name)) => format!("did you mean `{name}`?"),
        None => format!("choose from {}", known.join(", ")),
    };
    Err(TypedError(format!("there is no {kind} `{}`; {hint}", text.escape_debug())))
}

/// Like [`choice`], among bare names.
pub fn name<'a>(
    kind: &str,
    text: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Result<&'a str, TypedError> {
    choice(kind, text, known, |name| name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_number_gives_the_same_value() {
        for text in ["1000000", " 1_000_000 ", "1e6", "1E+6", "0.10e7", "0xF4240", "0Xf_4240"] {
            assert_eq!(number(text), Ok(1_000_000u64), "{text}");
        }
    }

    #[test]
    fn ambiguous_and_oversized_numbers_are_refused() {
        for text in ["", "-1", "1.000", "1,000", "1.25e1", "1e-3", "0x", "e6", "ten"] {
            assert!(number::<u64>(text).unwrap_err().0.contains("not a whole number"), "{text}");
        }
        for text in ["256", "1e20", "1e999", &"9".repeat(60)] {
            assert!(number::<u8>(text).unwrap_err().0.contains("too large"), "{text}");
        }
    }

    #[test]
    fn lists_and_ranges() {
        assert_eq!(numbers("[5, 2  0x9;7,]"), Ok(vec![5u32, 2, 9, 7]));
        assert_eq!(sizes("2..4, 8 9-10"), Ok(vec![2, 3, 4, 8, 9, 10]));
        assert!(sizes("9..2").is_err());
        assert!(sizes("0..18446744073709551615").is_err());
    }

    #[test]
    fn names_fold_and_near_misses_get_a_suggestion() {
        let known = ["three-bit", "two-bit"];
        assert_eq!(name("design", "Three_Bit", known), Ok("three-bit"));
        assert!(name("design", "tree-bit", known).unwrap_err().0.ends_with("mean `three-bit`?"));
        assert!(name("design", "xyz", known).unwrap_err().0.ends_with("three-bit, two-bit"));
    }
}
