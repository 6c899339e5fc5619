import { diffDefinitions } from '../../core';
import { privilegeGains } from '../../core/definition/analysis/privilege';

const web = { name: 'web', image: 'web:1', memory: 512 };
const agent = { name: 'agent', image: 'agent:1' };
const task = (...containerDefinitions) => ({ family: 'shop', containerDefinitions });
const pathsOf = (before, after) => diffDefinitions(before, after).changes.map(({ path }) => path);

test('a renamed container shows what else changed in it', () => {
  expect(pathsOf(task(web, agent), task(agent, { name: 'app', image: 'web:2', memory: 256 })).sort()).toEqual([
    'containerDefinitions[web].image',
    'containerDefinitions[web].memory',
    'containerDefinitions[web].name',
  ]);
});

test('a sidecar that gives way to other software is removed, not renamed', () => {
  const { changes } = diffDefinitions(task(web, agent), task(web, { name: 'proxy', image: 'envoy:1' }));
  expect(changes.map(({ kind }) => kind).sort()).toEqual(['added', 'removed']);
});

test('a rename neither hides a gain of privilege nor makes one up', () => {
  const before = task({ ...web, privileged: true, secrets: [{ name: 'KEY', valueFrom: 'key' }] });
  const after = task({ ...web, name: 'app', privileged: true, environment: [{ name: 'KEY', value: 'x' }] });
  expect(privilegeGains(before, after)).toEqual([{ kind: 'plain-text-secret', container: 'app', name: 'KEY' }]);
});

test('an empty string in a field of fixed values is absent', () => {
  const blanks = { logConfiguration: { logDriver: '' }, firelensConfiguration: { type: '' }, versionConsistency: '' };
  expect(pathsOf(task(web), { ...task({ ...web, ...blanks }), ipcMode: '', pidMode: '' })).toEqual([]);
});
