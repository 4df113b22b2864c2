#pragma once

#include "render/page.h"

namespace seatrial {

inline constexpr Styles kDashboardStyles = R"css(
html { scroll-padding-top: 60px }
#top { position: sticky; top: 0; z-index: 1; background: var(--card);
  border-bottom: 1px solid var(--line) }
#top > div, main { max-width: 1240px; margin: 0 auto; padding: 0 24px }
#top > div { display: flex; align-items: center; gap: 24px; min-height: 46px; white-space: nowrap }
#top h1 span { font-weight: 400 }
#top > div > nav { display: flex; gap: 16px }
#top > div > nav a { color: var(--muted) }
#top time { margin-left: auto; font-size: 12px }
#top .badge { font-size: 13px }
#simulated { margin-top: 16px; padding: 8px 16px; border-radius: 8px; background: var(--mark);
  color: var(--on-mark) }
main { padding-bottom: 48px }
section { margin-top: 22px }
section > header { display: flex; flex-wrap: wrap; align-items: baseline; gap: 2px 10px;
  margin-bottom: 8px }
section > header p, figcaption.muted { font-size: 12px }
section > header ~ * + *, #notices > details, #empty .card > * + * { margin-top: 8px }
.pad { padding: 14px 16px }
.bad { color: var(--bad) }
dl { display: grid; grid-template-columns: 108px minmax(0, 1fr); gap: 4px 12px; align-content: start }
dt { color: var(--muted) }
.split { display: grid; grid-template-columns: minmax(0, 3fr) minmax(0, 2fr); gap: 12px 28px }
.links { display: flex; flex-wrap: wrap; gap: 2px 16px; margin-top: 6px; font-size: 13px }

.finding > summary { display: flex; align-items: baseline; gap: 2px 10px; padding: 10px 16px }
.finding > summary::before { content: "▸"; flex: none; width: 10px; color: var(--muted) }
.finding[open] > summary::before { content: "▾" }
.finding > summary > span { flex: none; max-width: 40%; margin-left: auto; font-size: 13px; text-align: right }
#findings > .finding { box-shadow: inset 3px 0 var(--bad) }
.finding > div { display: grid; grid-template-columns: repeat(2, minmax(0, 1fr)); gap: 12px 28px;
  margin: 0 16px 0 36px; padding: 12px 0 14px; border-top: 1px solid var(--line); font-size: 13px }
.finding pre { margin-top: 6px; text-indent: 8ch hanging each-line }
.shift { display: grid; grid-template-columns: minmax(0, 1fr) 180px; gap: 0 14px; margin-bottom: -4px;
  font-variant-numeric: tabular-nums }
.shift:has(.muted) { margin-bottom: 4px; font-size: 11px }
.values { display: flex; flex-wrap: wrap; gap: 0 14px; padding: 0; list-style: none }

#charts { display: flex; flex-wrap: wrap; align-items: start; gap: 8px 22px; margin-top: 26px;
  padding-top: 20px; border-top: 1px solid var(--line); font-size: 13px }
#charts nav { display: flex; flex-wrap: wrap; align-items: baseline; gap: 4px 8px }
.tabs { display: flex; flex-wrap: wrap; padding: 2px; border-radius: 7px; background: var(--card);
  border: 1px solid var(--line) }
.tabs a { padding: 2px 10px; border-radius: 5px; color: var(--text) }
.tabs a[aria-current] { background: var(--text); color: var(--card) }
p#share { margin-top: 16px }

table, figcaption, #left-out { font-size: 13px }
table { align-self: start }
th > a, figcaption > a, .links > a { display: block; overflow: hidden; white-space: nowrap;
  text-overflow: ellipsis }
tr > th:first-child { padding-left: 0 }
tr > :last-child { padding-right: 0 }
thead th:first-child { width: 150px }
thead .number { width: 78px }
.legend { margin-bottom: 10px }
#left-out { margin-top: 8px }
#share figure { display: grid; grid-template-rows: auto minmax(130px, 1fr) }
#share figcaption { padding: 3px 0 0 48px }
#share .plot { position: relative }
#share .plot > .chart { position: absolute; width: calc(100% - 48px); height: calc(100% - 30px) }
#latency thead { position: sticky; top: 47px; background: var(--card) }
#latency thead .backend { width: 190px }
#latency tbody { border-top: 1px solid var(--line) }
#latency tbody > tr > th { vertical-align: top; padding-top: 4px }
#latency tbody > tr > * { padding-block: 2px }
#latency .shape { padding-inline: 20px 12px }
#latency .batches { color: var(--muted) }
.panels { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(260px, 100%), 1fr));
  gap: 14px 24px }
.panels figcaption { padding-left: 48px }
#policy .split { grid-template-columns: minmax(0, 2fr) minmax(0, 3fr) }
#policy .legend { margin: 0 0 4px 48px }

@media (max-width: 1150px) {
  .finding > div { grid-template-columns: minmax(0, 1fr) }
}
@media (max-width: 900px) {
  #top > div, main { padding-inline: 12px }
  #top > div { flex-wrap: wrap; gap: 0 12px; justify-content: space-between; font-size: 12px }
  #top > div > nav, #top time { display: none }
  .pad { padding: 12px }
  .split, #policy .split, .shift { grid-template-columns: minmax(0, 1fr) }
  dl { grid-template-columns: 92px minmax(0, 1fr); column-gap: 8px }
  .finding > summary { display: block; padding: 10px 12px 10px 30px; position: relative }
  .finding > summary::before { position: absolute; left: 13px }
  .finding > div { margin-inline: 14px 12px }
  .shift > span { order: -1 }
  .shift > .muted { order: 0 }
  thead th:first-child { width: 28% }
  #share thead .number { width: 68px }
  #latency table, #latency thead, #latency tbody { display: block }
  #latency tbody { padding: 6px 0 }
  #latency tr { display: grid; grid-template-columns: minmax(0, 1fr) repeat(3, 58px); font-size: 12px }
  #latency tr > * { width: auto !important; padding: 2px 0 !important }
  #latency tbody th, #latency .shape { grid-column: 1 / -1 }
  #latency .shape { order: 1 }
  #latency thead th:first-child, #latency .batches { display: none }
}
)css";

}  // namespace seatrial
