import { ABLATE_RECORD } from "../evals/ablate/record.js";
import { ablationReport } from "../evals/ablate/view.js";
import { BENCH_RECORD } from "../evals/bench/record.js";
import { benchReport } from "../evals/bench/view.js";
import { CONTEXT_RECORD } from "../evals/context/record.js";
import { contextReport } from "../evals/context/view.js";
import { GATE_RECORD } from "../evals/gate/record.js";
import { gateReport } from "../evals/gate/view.js";
import { GUARD_RECORD } from "../evals/guard/record.js";
import { guardReport } from "../evals/guard/view.js";
import { LOAD_RECORD } from "../evals/load/record.js";
import { loadReport } from "../evals/load/view.js";
import { PICK_RECORD } from "../evals/pick/record.js";
import { pickReport } from "../evals/pick/view.js";
import { QUANT_RECORD } from "../evals/quant/record.js";
import { quantReport } from "../evals/quant/view.js";
import type { Header } from "../records/header.js";
import type { RecordKind, Result, StoredRecord } from "../records/record.js";
import type { Report } from "../report/document.js";

/** A kind of record, and how one such record is shown. */
export interface View<H extends Header = Header, R extends Result = Result> {
  kind: RecordKind<H, R>;
  report(record: StoredRecord<H, R>): Report;
}

export const VIEWS: View[] = [
  { kind: GATE_RECORD, report: gateReport },
  { kind: PICK_RECORD, report: pickReport },
  { kind: CONTEXT_RECORD, report: contextReport },
  { kind: QUANT_RECORD, report: quantReport },
  { kind: BENCH_RECORD, report: benchReport },
  { kind: ABLATE_RECORD, report: ablationReport },
  { kind: LOAD_RECORD, report: loadReport },
  { kind: GUARD_RECORD, report: guardReport },
];
