//! A sort that is quick to compile.
//!
//! Each use of the standard library's sorts compiles to about 8 KB, which games would wait for. Those are kept
//! for the long lists that a step or a query waits for.

use std::cmp::Ordering;

/// Shell's sort. It allocates nothing and is not stable, but it orders ties alike on every platform.
pub trait ShellSort<T> {
    fn shell_sort_by(&mut self, order: impl Fn(&T, &T) -> Ordering);

    fn shell_sort_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.shell_sort_by(|a, b| key(a).cmp(&key(b)));
    }

    fn shell_sort(&mut self)
    where
        T: Ord,
    {
        self.shell_sort_by(T::cmp);
    }
}

impl<T> ShellSort<T> for [T] {
    fn shell_sort_by(&mut self, order: impl Fn(&T, &T) -> Ordering) {
        let mut gap = self.len();
        while gap > 1 {
            // Odd gaps that shrink by about 2.3 share few factors, which keeps the time near n log n.
            gap = if gap < 12 { 1 } else { (gap / 7 * 3) | 1 };
            for mut place in gap..self.len() {
                while place >= gap && order(&self[place], &self[place - gap]).is_lt() {
                    self.swap(place, place - gap);
                    place -= gap;
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn it_sorts_in_about_n_log_n_comparisons() {
        let mut random = fastrand::Rng::with_seed(1);
        for count in (0..40).chain([1_000, 65_536, 200_000]) {
            let shuffled = Vec::from_iter((0..count).map(|_| random.usize(..count)));
            let patterns: [fn(usize) -> usize; 3] = [|it| !it, |it| it % 3, usize::reverse_bits];
            for mut list in
                patterns.map(|it| Vec::from_iter((0..count).map(it))).into_iter().chain([shuffled])
            {
                let (mut expected, comparisons) = (list.clone(), Cell::new(0));
                expected.sort();
                list.shell_sort_by(|a, b| {
                    comparisons.update(|it| it + 1);
                    a.cmp(b)
                });
                assert_eq!(list, expected);
                assert!(comparisons.get() <= 4 * count * (count + 2).ilog2() as usize, "{count}");
            }
        }
    }
}
