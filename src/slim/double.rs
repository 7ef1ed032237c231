//! Writing doubles as `Double.toString` does since JDK 19.

use std::fmt::Write;

pub fn write_double(out: &mut String, number: f64) {
    if number.is_nan() {
        return out.push_str("NaN");
    }
    if number.is_sign_negative() {
        out.push('-');
    }
    let size = number.abs();
    if size.is_infinite() {
        return out.push_str("Infinity");
    }
    // The standard library breaks ties between shortest forms upwards; Java and zmij, to even.
    let mut buffer = zmij::Buffer::new();
    let shortest = buffer.format_finite(size);
    if size == 0.0 || (1e-3..1e7).contains(&size) {
        return out.push_str(shortest);
    }

    let (mantissa, exponent) = shortest.split_once('e').unwrap_or((shortest, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let padded = [whole, fraction].concat();
    let digits = padded.trim_start_matches('0');
    let exponent = exponent.parse().unwrap_or(0) + digits.len() as i32 - fraction.len() as i32 - 1;
    // Writing to a string cannot fail.
    let _ = match digits.trim_end_matches('0').split_at(1) {
        // Java always shows two digits and wants the closest two: 4.9E-324, not 5.0E-324.
        (_, "") => write!(out, "{size:.1E}"),
        (first, rest) => write!(out, "{first}.{rest}E{exponent}"),
    };
}
