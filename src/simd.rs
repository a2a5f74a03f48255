//! Chooses the vector instructions. Each kernel is written once, and compiled for every set.

use fearless_simd::Level;
use std::sync::LazyLock;

/// The instructions that `WORDKIN_SIMD` names if the processor has them, and otherwise its widest.
#[inline]
pub(crate) fn level() -> Level {
    static LEVEL: LazyLock<Level> = LazyLock::new(choose_level);
    *LEVEL
}

fn choose_level() -> Level {
    let wanted = std::env::var("WORDKIN_SIMD").unwrap_or_default();
    for (name, level) in named_levels() {
        if name == wanted {
            return level;
        }
    }
    Level::new()
}

/// The instruction sets that this processor has, under their names in `WORDKIN_SIMD`.
fn named_levels() -> Vec<(&'static str, Level)> {
    let mut levels = vec![("baseline", Level::baseline()), ("best", Level::new())];
    levels.extend(avx2().map(|level| ("avx2", level)));
    levels
}

#[cfg(target_arch = "x86_64")]
fn avx2() -> Option<Level> {
    use fearless_simd::Simd;
    Some(Level::new().as_avx2()?.level())
}

#[cfg(not(target_arch = "x86_64"))]
fn avx2() -> Option<Level> {
    None
}

#[cfg(test)]
pub(crate) fn supported_levels() -> impl Iterator<Item = Level> {
    named_levels().into_iter().map(|(_, level)| level)
}

/// Starts to bring a value into the cache.
#[inline(always)]
pub(crate) fn prefetch<T>(value: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch has no effect that a program can see.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(value.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch never faults, and has no effect that a program can see.
    unsafe {
        let address = value.addr();
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly));
    }
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let _ = value;
}
