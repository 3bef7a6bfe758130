//! Reading a table as a European spreadsheet saves it, and what is said about one with a mistake.

use anim_text::{Column, Remark, decode, read_spreadsheet};

fn main() -> Result<(), Remark> {
    // Windows-1252, with semicolons, decimal commas and an empty cell.
    let file = b"Time (s);Height (m);Caf\xe9\r\n0;1,5;yes\r\n0,5;;no\r\n1;0,25;yes\r\n";
    let columns = [Column::required("time").in_unit("s"), Column::optional("height").in_unit("m")];

    // Each row's numbers come in the order of `columns`, whatever their order in the file.
    read_spreadsheet(&decode(file.to_vec()), &columns, |numbers, _| {
        println!("time {:?}, height {:?}", numbers[0], numbers[1]);
        Ok(())
    })?;

    if let Err(remark) = read_spreadsheet("time (ms),height\n500,1.5\n", &columns, |_, _| Ok(())) {
        println!("a table in other units is refused at line {}: {}", remark.line, remark.message);
    }
    Ok(())
}
