// dap_client.js LOCKSTEP: drives `lockstep debug --dap` with VS Code's own test client.
// Run it from the checkout's root, with @vscode/debugadapter-testsupport on NODE_PATH.
'use strict';
const assert = require('node:assert/strict');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const {DebugClient} = require('@vscode/debugadapter-testsupport');

const SOFTMAX = path.resolve('examples/softmax.cl');
const LAUNCH = {program: 'examples/softmax.json', cwd: process.cwd()};
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'lockstep-dap-'));

function kernel(text) {
  const file = path.join(scratch, 'a kernel.cl');
  fs.writeFileSync(file, text);
  return file;
}

// Sends a request, and gives the stop that follows with its frames.
async function move(client, request) {
  const [event] = await Promise.all([client.waitForEvent('stopped'), request()]);
  const trace = await client.stackTraceRequest({threadId: event.body.threadId});
  return {...event.body, frames: trace.body.stackFrames};
}

async function launch(client, settings, configure = async () => {}) {
  await client.initializeRequest();
  await Promise.all([client.waitForEvent('initialized'), client.launchRequest(settings)]);
  await configure();
  return move(client, () => client.configurationDoneRequest());
}

async function children(client, variablesReference, paging = {}) {
  const {body} = await client.variablesRequest({variablesReference, ...paging});
  return Object.fromEntries(body.variables.map(variable => [variable.name, variable]));
}

async function scope(client, frame, index = 0) {
  return (await client.scopesRequest({frameId: frame.id})).body.scopes[index].variablesReference;
}

async function evaluate(client, frame, expression, context = 'watch') {
  return (await client.evaluateRequest({expression, frameId: frame.id, context})).body.result;
}

const TESTS = {
  async 'stops at a breakpoint'(client) {
    await client.hitBreakpoint(LAUNCH, {path: SOFTMAX, line: 16});
  },

  async 'shows work-items as threads, each with its own variables'(client) {
    const stop = await launch(client, LAUNCH, async () => {
      const {body} = await client.setBreakpointsRequest({
        source: {path: SOFTMAX},
        breakpoints: [{line: 10, condition: 's.mx > 100'}, {line: 999}, {line: 7, condition: '0'}],
      });
      assert.deepEqual(body.breakpoints.map(each => each.line), [10, undefined, 8]);
    });
    const {threads} = (await client.threadsRequest()).body;
    assert.deepEqual(threads.map(thread => thread.name), [4, 5, 6, 7].map(n => `work-item ${n}`));
    assert.equal(stop.threadId, threads[1].id);
    const locals = await children(client, await scope(client, stop.frames[0]));
    assert.equal(locals.s.type, 'Stat');
    assert.equal((await children(client, locals.s.variablesReference)).mx.value, '200');
    assert.equal(locals.in.indexedVariables, 16);
    const page = await children(client, locals.in.variablesReference, {start: 13, count: 1});
    assert.deepEqual([page['[13]'].value, page['[13]'].evaluateName], ['200', 'in[13]']);
    const other = (await client.stackTraceRequest({threadId: threads[3].id})).body.stackFrames[0];
    assert.equal(await evaluate(client, other, 's.mx + l'), '7');
    await assert.rejects(evaluate(client, other, 'absent'), /no variable 'absent'/);
  },

  async 'steps forwards and backwards'(client) {
    const first = await launch(client, LAUNCH, () =>
      client.setFunctionBreakpointsRequest({breakpoints: [{name: 'weight'}]}));
    assert.deepEqual(first.frames.map(frame => [frame.name, frame.line]), [['weight', 3], ['softmax', 19]]);
    const thread = {threadId: first.threadId};
    const lineAfter = async name => (await move(client, () => client[name](thread))).frames[0].line;
    assert.equal(await lineAfter('stepOutRequest'), 19);
    assert.equal(await lineAfter('nextRequest'), 20);
    assert.equal(await lineAfter('stepBackRequest'), 19);
    assert.equal(await lineAfter('stepInRequest'), 3);
    await client.setFunctionBreakpointsRequest({breakpoints: []});
    await client.setBreakpointsRequest({source: {path: SOFTMAX}, breakpoints: [{line: 10}]});
    assert.equal(await lineAfter('reverseContinueRequest'), 10);
    await client.setBreakpointsRequest({source: {path: SOFTMAX}, breakpoints: []});
    await Promise.all([client.waitForEvent('terminated'), client.continueRequest(thread)]);
  },

  async 'watches memory, and takes commands in the console'(client) {
    const entry = await launch(client, {...LAUNCH, stopOnEntry: true});
    assert.equal(entry.reason, 'entry');
    const {out} = await children(client, await scope(client, entry.frames[0], 2));
    const {dataId} = (await client.dataBreakpointInfoRequest(
      {variablesReference: out.variablesReference, name: '[13]'})).body;
    await client.setDataBreakpointsRequest({breakpoints: [{dataId}]});
    const stop = await move(client, () => client.continueRequest({threadId: entry.threadId}));
    assert.equal(stop.reason, 'data breakpoint');
    assert.equal(await evaluate(client, stop.frames[0], 'out[13]'), 'nan');
    assert.match(await evaluate(client, stop.frames[0], 'writer s.mx', 'repl'), /work-item 5 at .*:16/);
    const write = await move(client, () => evaluate(client, stop.frames[0], 'goto', 'repl'));
    assert.equal(write.frames[0].line, 16);
  },

  async 'stops at a finding, and passes on what is printed'(client) {
    const program = kernel('kernel void k(global int *a) {\n  printf("hello\\n");\n  a[4] = 1;\n}\n');
    const printed = client.assertOutput('stdout', 'hello\n');
    const stop = await launch(client, {program, args: ['--global', '1', 'i32:4']});
    await printed;
    assert.deepEqual([stop.reason, stop.frames[0].line], ['exception', 3]);
    const {body} = await client.exceptionInfoRequest({threadId: stop.threadId});
    assert.equal(body.exceptionId, 'out-of-bounds');
    const [exit] = await Promise.all(
      [client.waitForEvent('exited'), client.continueRequest({threadId: stop.threadId})]);
    assert.equal(exit.body.exitCode, 1);
  },

  async 'pauses a kernel that runs for long'(client) {
    const program = kernel('kernel void k(global int *a) {\n  while (a[0] != -1)\n    a[0]++;\n}\n');
    const {threadId} = await launch(client, {program, args: ['--global', '1', 'i32:1'], stopOnEntry: true});
    await client.continueRequest({threadId});
    assert.equal((await move(client, () => client.pauseRequest({threadId}))).reason, 'pause');
  },

  async 'says why a launch fails'(client) {
    await client.initializeRequest();
    await assert.rejects(client.launchRequest({program: 'absent.cl'}), /absent\.cl/);
    await assert.rejects(client.launchRequest({program: SOFTMAX, args: [3]}), /array of strings/);
    await assert.rejects(client.stackTraceRequest({threadId: 1}), /needs a launched program/);
  },
};

async function main() {
  // The client starts an adapter with one argument, as VS Code does with the one in examples/.
  process.env.PATH = path.dirname(path.resolve(process.argv[2])) + path.delimiter + process.env.PATH;
  for (const [name, test] of Object.entries(TESTS)) {
    const client = new DebugClient('sh', 'examples/vscode/adapter', 'lockstep');
    client.defaultTimeout = 60000;
    await client.start();
    try {
      await test(client);
      console.log(`ok: it ${name}`);
    } catch (error) {
      console.error(`FAILED: it ${name}\n${error.stack}`);
      process.exitCode = 1;
    }
    await client.stop();
  }
  fs.rmSync(scratch, {recursive: true});
  process.exit();
}

main();
