// Runs every check of the model. The seed is fixed unless SEED is set, and SAMPLES lengthens the simulations.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { createRequire } from "node:module";
import { test } from "node:test";

const cli = createRequire(import.meta.url).resolve("@informalsystems/quint/dist/src/cli.js");
const seed = process.env.SEED ?? "1";
const samples = Number(process.env.SAMPLES ?? 60);

function quint(...args) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [cli, ...args, "--backend=typescript"], {
    cwd: import.meta.dirname,
    encoding: "utf8",
    maxBuffer: Infinity,
  });
  return { status, output: stdout + stderr };
}

function simulate(main, invariant, ...args) {
  return quint("run", "protocol.qnt", `--main=${main}`, `--invariant=${invariant}`, `--seed=${seed}`,
    `--max-samples=${samples}`, "--max-steps=60", ...args);
}

function assertSafe(step, witnesses) {
  const { status, output } = simulate("sound", "safe", `--step=${step}`, "--witnesses", ...witnesses);
  assert.equal(status, 0, output);
  for (const witness of witnesses) {
    assert.match(output, new RegExp(`${witness} was witnessed in [1-9]`));
  }
}

test("the scenarios pass", () => {
  const { status, output } = quint("test", "scenarios.qnt", "--max-samples=1");
  assert.equal(status, 0, output);
  assert.match(output, /[1-9]\d* passing/);
});

test("the invariants hold through partitions", () => assertSafe("step", ["sawJoinPark", "sawStepOnJoin", "sawSharedJoin"]));

test("members that stay connected do not fork", () => assertSafe("stepTogether", ["sawSteps"]));

for (const invariant of ["noLoss", "noFalseConflict"]) {
  test(`the wrong ancestor breaks ${invariant}`, () => {
    assert.match(simulate("wrongAncestor", invariant).output, /\[violation\]/);
  });
}
