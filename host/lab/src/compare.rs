//! One scene on several engines, and where they part.
