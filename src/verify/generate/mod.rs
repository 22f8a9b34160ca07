//! Random programs. Each is a function of a byte string, so that a fuzzer can steer it.

/// Each choice takes a byte. Where the bytes run out, every choice is the simplest.
pub trait Choices<'b> {
    fn bytes(&mut self) -> &mut &'b [u8];

    fn below(&mut self, bound: usize) -> usize {
        self.bytes().split_off_first().map_or(0, |&byte| usize::from(byte) % bound)
    }

    fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == odds - 1
    }

    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())].clone()
    }
}

/// The shortest `program` found that still `fails`, from fewer or simpler `bytes`.
pub fn shrink_bytes(bytes: &[u8], program: impl Fn(&[u8]) -> String, fails: impl Fn(&str) -> bool) -> String {
    let (mut bytes, mut best) = (bytes.to_vec(), program(bytes));
    for span in [64, 16, 4, 1] {
        for start in (0..bytes.len()).step_by(span).rev() {
            let range = start.min(bytes.len())..(start + span).min(bytes.len());
            for filler in [0, range.len()] {
                let fewer = [&bytes[..range.start], &vec![0; filler], &bytes[range.end..]].concat();
                let text = program(&fewer);
                if text.len() < best.len() && fails(&text) {
                    (bytes, best) = (fewer, text);
                    break;
                }
            }
        }
    }
    best
}
