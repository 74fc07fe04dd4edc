//! Benchmarks of the real window, without a display.
//!
//! `cargo bench --bench window -- saves|steering|rounds MESH`

mod headless;
mod rounds;
mod saves;
mod serving;
mod steering;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

fn main() -> Outcome {
    // Cargo adds that flag.
    let words: Vec<_> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["saves", mesh] => saves::measure(mesh.as_ref()),
        ["steering", mesh] => steering::measure(mesh.as_ref()),
        ["rounds", mesh] => rounds::measure(mesh.as_ref()),
        ["serve", memory, ..] => serving::serve(memory.as_ref()),
        _ => Err("usage: saves|steering|rounds MESH".into()),
    }
}
