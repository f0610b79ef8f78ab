import { ABLATE_RECORD } from "../ablate/record.js";
import { BENCH_RECORD } from "../bench/record.js";
import { GATE_RECORD } from "../gate/record.js";
import { GUARD_RECORD } from "../guard/record.js";
import { LOAD_RECORD } from "../load/record.js";
import type { Header } from "../records/header.js";
import type { RecordKind, Result, StoredRecord } from "../records/record.js";
import { ablationReport } from "./ablation.js";
import { benchReport } from "./bench.js";
import type { Report } from "./document.js";
import { gateReport } from "./gate.js";
import { guardReport } from "./guard.js";
import { loadReport } from "./load.js";

/** A kind of record, and how one such record is shown. */
export interface View<H extends Header = Header, R extends Result = Result> {
  kind: RecordKind<H, R>;
  report(record: StoredRecord<H, R>): Report;
}

export const VIEWS: View[] = [
  { kind: GATE_RECORD, report: gateReport },
  { kind: BENCH_RECORD, report: benchReport },
  { kind: ABLATE_RECORD, report: ablationReport },
  { kind: LOAD_RECORD, report: loadReport },
  { kind: GUARD_RECORD, report: guardReport },
];
