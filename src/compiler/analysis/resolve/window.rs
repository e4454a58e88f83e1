//! Windows. A named one is written out in full where it is used, so its name does not count.

use sqlparser::ast::{NamedWindowDefinition, NamedWindowExpr, WindowSpec, WindowType};

use super::expression::Reduced;
use super::{Resolved, Resolver, spelling, unsupported};
use crate::compiler::analysis::syntax::name_of;
use crate::compiler::analysis::trace::{Trace, Tracer, Transformation};

#[derive(Clone, Default)]
pub(super) struct Window {
    partition: Vec<Trace>,
    order: Vec<Trace>,
    frame: Option<Trace>,
    shapes_rows: bool,
}

impl Resolver<'_> {
    /// Reads a `WINDOW` clause. Gives the windows that change the rows even if nothing uses them.
    pub(super) fn name_windows(
        &mut self,
        definitions: &mut Vec<NamedWindowDefinition>,
    ) -> Resolved<Vec<Trace>> {
        let mut shaping = Vec::new();
        for NamedWindowDefinition(name, definition) in definitions.drain(..) {
            let NamedWindowExpr::WindowSpec(spec) = definition else {
                return Err(unsupported("this form of WINDOW"));
            };
            let window = self.specified(spec)?;
            let trace = self.trace_of(&window)?;
            self.name(&trace);
            shaping.extend(window.shapes_rows.then_some(trace));
            self.scope().windows.insert(name_of(&name).to_owned(), window);
        }
        Ok(shaping)
    }

    /// What follows `OVER`.
    pub(super) fn window(&mut self, over: WindowType) -> Resolved<Reduced> {
        let window = match over {
            WindowType::NamedWindow(name) => self.named_window(name_of(&name))?,
            WindowType::WindowSpec(spec) => self.specified(spec)?,
        };
        Ok(Reduced { trace: self.trace_of(&window)?, shapes_rows: window.shapes_rows })
    }

    fn named_window(&mut self, name: &str) -> Resolved<Window> {
        self.scope().windows.get(name).cloned().ok_or_else(|| unsupported("an undefined window"))
    }

    fn specified(&mut self, spec: WindowSpec) -> Resolved<Window> {
        let WindowSpec { window_name, partition_by, order_by, window_frame } = spec;
        let base = window_name.map(|name| self.named_window(name_of(&name))).transpose()?;
        let mut window = base.unwrap_or_default();
        for mut key in partition_by {
            let key = self.expression(&mut key)?;
            window.shapes_rows |= key.shapes_rows;
            window.partition.push(key.trace);
        }
        for mut key in order_by {
            let value = self.expression(&mut key.expr)?;
            spelling::respell_order(&mut key.options, self.grammar());
            window.shapes_rows |= value.shapes_rows;
            window.order.push(value.trace.tagged(&key));
        }
        if let Some(mut frame) = window_frame {
            window.frame = Some(self.reduce(&mut frame)?.trace);
        }
        Ok(window)
    }

    fn trace_of(&mut self, window: &Window) -> Resolved<Trace> {
        let mut tracer = Tracer::new("window");
        tracer.mix((window.partition.len(), window.order.len()));
        for trace in window.partition.iter().chain(&window.order).chain(&window.frame) {
            self.spend(1 + trace.reads.len())?;
            tracer.add(trace, Transformation::Window);
        }
        Ok(tracer.finish())
    }
}
