//! What NVRTC tells of the code that it has made.

/// Of a whole translation unit.
pub struct Listing {
    /// With the verbose output of the assembler.
    pub(super) log: String,
    pub(super) ptx: String,
}

impl Listing {
    /// The "spill stores" of an entry point.
    pub fn spill_bytes(&self, entry: &str) -> Option<usize> {
        let (_, rest) = self.log.split_once(&format!("Function properties for {entry}\n"))?;
        rest.lines().next()?.split_once(" bytes spill stores")?.0.rsplit(' ').next()?.parse().ok()
    }

    /// That of an entry point. Where its code comes from another line of `source`, which the compiler
    /// knew as `file`, a comment quotes that line.
    pub fn ptx_of(&self, entry: &str, file: &str, source: &str) -> String {
        let is_file =
            |line: &&str| line.trim().starts_with(".file") && line.contains(&format!("{file}\""));
        let number = self.ptx.lines().find(is_file).and_then(|line| line.split_whitespace().nth(1));
        let start = format!(".entry {entry}(");
        let body = self.ptx.lines().skip_while(|line| !line.contains(&start));
        let (lines, mut text, mut quoted) = (Vec::from_iter(source.lines()), String::new(), 0);
        for line in body.filter(|line| !line.trim().is_empty()) {
            let words = Vec::from_iter(line.split_whitespace());
            if words[0] != ".loc" {
                text.extend([line, "\n"]);
                if line == "}" {
                    break;
                }
                continue;
            }
            let is_own = |place: &&[&str]| {
                [".loc", "inlined_at"].contains(&place[0]) && Some(place[1]) == number
            };
            let own =
                words.windows(3).find(is_own).and_then(|place| place[2].parse::<usize>().ok());
            if let Some(own) = own.filter(|&own| own != quoted && (1..=lines.len()).contains(&own))
            {
                text += &format!("// {own}: {}\n", lines[own - 1].trim());
                quoted = own;
            }
        }
        text
    }
}
