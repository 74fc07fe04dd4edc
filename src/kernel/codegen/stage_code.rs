//! The C++ of one stage: its loop over the seeds, and what must open and close around that.

use std::fmt::Write;

use super::slots::{SCAN_FIELDS, Slot, Stage};
use crate::kernel::syntax::Declarations;
use crate::kernel::syntax::members::MacroUse;
use crate::kernel::syntax::passes::{Pass, PassKind};
use crate::kernel::syntax::watches::WatchCall;

/// Statements, in a function that has `k`, `scratch`, `slots`, `begin` and `end`.
pub fn stage_body(file: &Declarations, slots: &[Slot], stage: Stage) -> String {
    let mut code =
        Code { file, slots, opening: String::new(), seed: String::new(), closing: String::new() };
    if stage.pass(file).is_some_and(|pass| pass.within.is_some()) {
        let state = code.slot(Slot::Loop);
        _ = writeln!(
            code.opening,
            "    LoopState* loop; unpack(loop, {state});
    const LoopState state = load_state(loop);
    if (state.status != LoopState::RUNNING) return;
    k.context.iteration_ = state.turn;"
        );
    }
    if file.is_checked {
        code.connect_checks(stage.pass(file));
    }
    let own = code.slot(Slot::Own(0));
    match stage {
        Stage::Reset(index) => {
            let MacroUse { variable, cpp_type, .. } = &file.macros[index];
            let entries = code.slot(Slot::Macro(index));
            _ = writeln!(code.opening, "    {cpp_type}* all; unpack(all, {entries});");
            code.seed = format!("all[seed] = k.{variable}_initial_();");
        }
        Stage::Run(index) => code.pass(index, ""),
        Stage::Describe(index) => code.call(index, "describe(seed"),
        Stage::Fetch(index) => {
            code.pass(index, &format!("fetch(seed, {}", code.slot(Slot::Own(SCAN_FIELDS.len()))))
        }
        Stage::Write(index) => code.pass(index, "write(seed"),
        Stage::Sizes => {
            _ = writeln!(code.opening, "    uint32_t* sizes; unpack(sizes, {own});");
            for (index, declared) in file.attributes.iter().enumerate() {
                _ = write!(code.seed, "sizes[{index}] = sizeof(*k.{}.data_); ", declared.variable);
            }
        }
        Stage::Audit => code.seed = format!("audit_touches(checker, &{own}, seed);"),
        Stage::Inspect => {
            _ = writeln!(code.opening, "    Inspection inspection{{&{own}, {{}}, {{}}}};");
            code.seed = "inspection.inspect(seed);".into();
            code.closing = "    inspection.close();\n".into();
        }
    }
    let pass = stage.pass(file);
    if let Some(domain) = pass.and_then(Pass::ordered_domain) {
        let order = code.slot(Slot::Order(domain));
        _ = writeln!(code.opening, "    const uint32_t* order; unpack(order, {order});");
        code.seed.insert_str(0, "seed = load_constant(order + seed); ");
    }
    let Code { opening, seed, closing, .. } = code;
    let seeds = stage.seeds_per_thread(file);
    let gathers = pass.is_some_and(Pass::gathers);
    let looping = match pass.map(|pass| &pass.kind) {
        Some(PassKind::Patch) => "for_own_patch(".into(),
        _ => format!("for_each_seed<{seeds}, {gathers}>(begin, end, "),
    };
    format!("{opening}    {looping}[&]([[maybe_unused]] uint32_t seed) {{ {seed} }});\n{closing}")
}

struct Code<'a> {
    file: &'a Declarations,
    slots: &'a [Slot],
    opening: String,
    /// What is done for each seed.
    seed: String,
    closing: String,
}

impl Code<'_> {
    fn slot(&self, wanted: Slot) -> String {
        format!("slots[{}]", self.slots.iter().take_while(|&&slot| slot != wanted).count())
    }

    /// Connects the context and every attribute to a checker.
    fn connect_checks(&mut self, pass: Option<&Pass>) {
        let (faults, rank) = (self.slot(Slot::Faults), self.slot(Slot::LaunchRank));
        let mut lines = vec![
            format!("Checker checker{{nullptr, {rank}}};"),
            format!("unpack(checker.report, {faults});"),
            "k.context.check_ = {&checker, NO_SUBJECT};".into(),
        ];
        if self.file.is_traced {
            let log = self.slot(Slot::TraceLog);
            lines.push(format!("checker.tracer.log = reinterpret_cast<TraceLog*>({log});"));
        }
        for (index, name) in self.file.surfaces.iter().enumerate() {
            lines.push(format!("k.{name}.check_ = {{&checker, SURFACE + {index}}};"));
        }
        for (index, declared) in self.file.attributes.iter().enumerate() {
            let (member, domain) = (format!("k.{}", declared.variable), declared.domain);
            let [is_there, written, touches] =
                [Slot::Attribute, Slot::Written, Slot::Touches].map(|slot| self.slot(slot(index)));
            lines.push(format!("{member}.check_ = {{&checker, ATTRIBUTE + {index}}};"));
            let surface = declared.surface.map(|own| self.file.surfaces[own].as_str());
            let owner = surface.unwrap_or("context");
            lines.push(format!(
                "{member}.count_ = {is_there} ? k.{owner}.get_num<{domain:?}>() : 0;"
            ));
            lines.extend(surface.map(|name| format!("{member}.mesh_ = k.{name}.number_;")));
            if !declared.access.is_input() {
                lines.push(format!(
                    "{member}.marks_.written = reinterpret_cast<uint8_t*>({written});"
                ));
            }
            if pass.is_some_and(|pass| pass.contested.contains(&index)) {
                lines.push(format!("unpack({member}.marks_.touches, {touches});"));
            }
        }
        self.opening.extend(lines.iter().map(|line| format!("    {line}\n")));
    }

    /// The pass's code, with its macro properties and checks. `scan_call` opens the call of a scan.
    fn pass(&mut self, index: usize, scan_call: &str) {
        let (file, pass) = (self.file, &self.file.passes[index]);
        match pass.kind {
            PassKind::Until => self.end_turn(index),
            _ => self.call(index, scan_call),
        }
        self.connect_watches(pass);
        if file.is_traced {
            self.seed = format!(
                "checker.tracer.note(Traced::BEGIN, 0, {index}, seed, k.context.iteration_); {} \
                 if (checker.tracer.log) checker.tracer.log->close();",
                self.seed
            );
        }
        if file.is_checked {
            let rank = if pass.is_per_patch() { "seed * THREADS + threadIdx.x" } else { "seed" };
            self.seed = format!("checker.begin(seed); {} checker.end({rank});", self.seed);
        }
        for &(number, gathers) in &pass.macros {
            let variable = &file.macros[number].variable;
            let report = index * file.macros.len() + number;
            let entries = self.slot(Slot::Macro(number));
            let reports = self.slot(Slot::Reports);
            _ = writeln!(
                self.opening,
                "    using M{number} = MacroPass<decltype(k.{variable}), {gathers}>;
    M{number}::Tally tally{number};
    M{number} m{number}(k.{variable}, tally{number}, {entries}, {reports}, {report});"
            );
            if file.is_traced {
                _ = writeln!(
                    self.opening,
                    "    m{number}.state.number = {number}, m{number}.state.tracer = checker.tracer;"
                );
            }
            _ = write!(self.seed, " m{number}.blame(seed);");
            _ = writeln!(self.closing, "    m{number}.close();");
        }
        if file.is_traced {
            let traced = self.slot(Slot::TracedSeed);
            let choice = format!(
                "if (checker.tracer.log) seed = {traced}; else if (seed == {traced}) return; "
            );
            self.seed.insert_str(0, &choice);
        }
    }

    fn connect_watches(&mut self, pass: &Pass) {
        let (types, is_traced) = (self.slot(Slot::WatchTypes), self.file.is_traced);
        let is_own = |call: &&WatchCall| (pass.header.end..pass.end).contains(&call.span.start);
        for WatchCall { watch, .. } in self.file.watch_calls.iter().filter(is_own) {
            let own = format!("k.watched_[{watch}]");
            _ = writeln!(self.opening, "    unpack({own}.types, {types}), {own}.number = {watch};");
            if is_traced {
                _ = writeln!(self.opening, "    {own}.tracer = checker.tracer;");
            }
            self.seed.insert_str(0, &format!("{own}.element = seed; "));
        }
    }

    /// Notes the values in the condition, and then tests it.
    fn end_turn(&mut self, index: usize) {
        let pass = &self.file.passes[index];
        let count = pass.within.map_or(0, |own| self.file.loops[own].watched.len());
        self.seed = format!("k.watch_{index}(loop->values({count}));");
        // The condition itself may avoid an index that strays here.
        for (number, _) in &pass.macros {
            _ = write!(self.seed, " m{number}.state.has_strayed = false;");
        }
        let is_faulty =
            if self.file.is_checked { "checker.report->launch_and_pass != 0" } else { "false" };
        let most = self.slot(Slot::Own(0));
        _ = write!(self.seed, " loop->end_turn(k.pass_{index}(), {is_faulty}, {most});");
    }

    fn call(&mut self, index: usize, scan_call: &str) {
        let arguments = match &self.file.passes[index].kind {
            PassKind::Each { domain, query: None } => format!("{domain:?}{{seed}}"),
            PassKind::Each { domain, query: Some(query) } => {
                format!("{domain:?}{{seed}}, k.context.query<{query:?}>({{seed}}, true)")
            }
            PassKind::Patch => "seed".into(),
            PassKind::Once | PassKind::Until | PassKind::Solve(_) => String::new(),
            PassKind::Scan(scan) => {
                let handle =
                    |domain: Option<_>| domain.map_or("NoHandle".into(), |d| format!("{d:?}"));
                let [segment, element] = scan.segments.domains().map(handle);
                let is_subset = scan.subset.is_some();
                _ = writeln!(
                    self.opening,
                    "    ScanStages<{segment}, {element}, {is_subset}> scan{{scratch}};"
                );
                format!("[&](auto... functions) {{ scan.{scan_call}, functions...); }}")
            }
        };
        self.seed = format!("k.pass_{index}({arguments});");
    }
}
