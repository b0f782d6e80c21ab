// The style sheet of the HTML report.

#ifndef HONE_TOOLS_REPORT_PAGESTYLE_H
#define HONE_TOOLS_REPORT_PAGESTYLE_H

namespace hone {

constexpr char PageStyle[] = R"css(
:root { color-scheme: light dark;
  --ink: #1c2128; --faint: #59636e; --paper: #fff; --shade: #f4f6f8; --rule: #d9dee4;
  --original: #97a1ad; --default: #2563c9; --tuned: #c2570c; }
@media (prefers-color-scheme: dark) { :root {
  --ink: #e6eaef; --faint: #9aa4b0; --paper: #14181d; --shade: #1d232a; --rule: #333c46;
  --original: #6b7683; --default: #5b97f2; --tuned: #f0923f; } }
body { font: 15px/1.45 system-ui, sans-serif; color: var(--ink); background: var(--paper);
       max-width: 88rem; margin: 0 auto; padding: 1rem 1.25rem 4rem; }
h1 { margin-bottom: .25rem; }
h2 { margin-top: 2.25rem; border-bottom: 1px solid var(--rule); }
h3 { font-size: 1rem; margin: 1.5rem 0 .5rem; }
h3, p, summary, .name { overflow-wrap: anywhere; }
nav a { margin-right: 1rem; color: var(--default); }
.note { color: var(--faint); font-size: .875rem; margin: .35rem 0; }
.scroll { overflow: auto; max-height: 36rem; width: fit-content; max-width: 100%; }
@media print { .scroll { max-height: none; } }
.headlines { padding-left: 1.1rem; overflow-wrap: anywhere; }
table { border-collapse: collapse; font-size: .875rem; }
th, td { padding: .25rem .6rem; text-align: left; vertical-align: top; }
th { color: var(--faint); font-weight: 600; white-space: nowrap;
     position: sticky; top: 0; background: var(--paper); }
td { border-top: 1px solid var(--rule); white-space: nowrap; }
.more td { border-top: 0; }
td.prose { white-space: normal; overflow-wrap: break-word; max-width: 52rem; }
abbr { text-decoration-color: var(--rule); }
.shape { color: var(--faint); font-size: .8rem; }
.legend { font-size: .875rem; margin: .25rem 0; }
.legend i { display: inline-block; width: .6rem; height: .6rem; border-radius: 50%; margin: 0 .3rem 0 .6rem; }
.number { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums; }
.bars { display: grid; grid-template-columns: fit-content(45%) 1fr; gap: .55rem 1rem;
        font-size: .875rem; align-items: center; }
.bar { padding-right: 9.5rem; white-space: nowrap; font-size: .8rem; line-height: 1.3; }
.bar i { display: inline-block; height: .7rem; min-width: 2px; margin-right: .4rem; }
.original { background: var(--original); fill: var(--original); }
.default { background: var(--default); fill: var(--default); }
.tuned { background: var(--tuned); fill: var(--tuned); }
details { margin: .4rem 0; border: 1px solid var(--rule); border-radius: 6px; padding: .4rem .8rem; }
summary { cursor: pointer; }
.listings { display: grid; grid-template-columns: repeat(auto-fit, minmax(18rem, 1fr)); gap: 0 1rem; }
.listings > div { min-width: 0; }
pre { background: var(--shade); font-size: .75rem; padding: .6rem; margin: 0 0 .5rem;
      max-height: 28rem; overflow: auto; }
svg { width: 100%; max-width: 44rem; }
svg text { fill: var(--faint); font-size: 12px; }
svg line { stroke: var(--rule); }
svg path { fill: none; stroke: var(--tuned); stroke-width: 2; }
.roofline { display: flex; flex-wrap: wrap; gap: 0 1rem; align-items: start; }
.roofline svg { max-width: 50rem; }
.roofline ol { font-size: .8rem; overflow-wrap: anywhere; }
svg text.mark { fill: var(--ink); font-size: 11px; }
svg path.roof { stroke: var(--ink); stroke-width: 1.5; }
svg path.gain { stroke: var(--original); stroke-width: 1; }
)css";

} // namespace hone

#endif
