//! Putting things after those that they depend on.

/// The numbers below `count`, each after those that it `needs`; or else the members of a cycle.
pub(crate) fn dependency_order<'a>(
    count: usize,
    needs: impl Fn(usize) -> &'a [usize],
) -> Result<Vec<usize>, Vec<usize>> {
    #[derive(Clone, Copy, PartialEq)]
    enum Mark {
        Unseen,
        Open,
        Done,
    }
    let mut marks = vec![Mark::Unseen; count];
    let mut order = Vec::with_capacity(count);
    // Each open item, and how many of its needs have been seen. A chain may be too long for recursion.
    let mut open: Vec<(usize, usize)> = Vec::new();
    for root in 0..count {
        open.extend((marks[root] == Mark::Unseen).then_some((root, 0)));
        while let Some((item, seen)) = open.pop() {
            let Some(&need) = needs(item).get(seen) else {
                marks[item] = Mark::Done;
                order.push(item);
                continue;
            };
            marks[item] = Mark::Open;
            open.push((item, seen + 1));
            match marks[need] {
                Mark::Unseen => open.push((need, 0)),
                Mark::Open => return Err(open.iter().map(|entry| entry.0).skip_while(|&item| item != need).collect()),
                Mark::Done => {}
            }
        }
    }
    Ok(order)
}
