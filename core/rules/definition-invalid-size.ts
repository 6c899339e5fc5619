import { mayBeWindows, sizeOf } from '../definition/analysis/facts';
import { isSensitive, MASK } from '../definition/schema/redact';
import { type DefinitionRuleInput, eachDefinition } from '../engine/checks';
import type { Rule } from '../engine/rule';
import type { Draft } from '../findings/draft';
import { fargateSizes, isOffered, suggestSizes } from '../launcher/fargate';
import { positive } from '../launcher/merge';
import { revisionName } from '../revision/revision';
import { asList, type Json } from '../util/json';
import { awaitsRegistration, checkContainers, type Fault, REFUSED } from './shared/faults';

function unofferedSize({ revision, facts }: DefinitionRuleInput): Draft[] {
  const cpu = positive(facts.cpu);
  const memory = positive(facts.memory);
  const offered = fargateSizes(facts.windows);
  if (!cpu || !memory || isOffered({ cpu, memory }, offered)) return [];

  let asked = `${cpu} CPU units with ${memory} MiB`;
  let choices = suggestSizes({ cpu, memory }, offered);
  const isHidden = isSensitive([revision.body.cpu ?? null, revision.body.memory ?? null], revision);
  if (isHidden) {
    asked = `a size ${MASK}`;
    choices = 'a cpu and memory that Fargate offers, such as "1024" with "2048"';
  }
  const platform = facts.windows ? ' on Windows' : '';
  return [
    {
      title: `${revisionName(revision)} asks Fargate for ${asked}, which it does not offer${platform}`,
      signature: [isHidden || [cpu, memory], facts.windows],
      evidence: [REFUSED],
      fix: `give the task ${choices}`,
    },
  ];
}

function oversizedContainers({ revision, facts }: DefinitionRuleInput): Draft[] {
  const taskMemory = positive(facts.memory);
  if (!taskMemory) return [];
  return checkContainers(revision, (container): Fault[] => {
    const memory = positive(sizeOf(container.memory));
    if (!memory || memory <= taskMemory) return [];
    const isHidden = isSensitive([memory, revision.body.memory ?? null], revision);
    const sizes = isHidden ? MASK : `(${memory} MiB in a task of ${taskMemory})`;
    const fix = "lower the container's memory to the task's, or raise the task's";
    const signature = isHidden ? [] : [memory, taskMemory];
    return [
      { describe: () => ({ says: `has more memory than its task ${sizes}`, signature, evidence: [REFUSED], fix }) },
    ];
  });
}

const NO_MEMORY: Fault = {
  kind: 'memory',
  describe: () => ({
    says: 'has no memory or memoryReservation, and its task has no memory',
    signature: [],
    evidence: [REFUSED],
    fix: "set the task's memory, or the container's memory or memoryReservation",
  }),
};

const isNoSize = (value: Json | undefined): boolean => (sizeOf(value) ?? 0) === 0;

function containersWithoutMemory({ revision }: DefinitionRuleInput): Draft[] {
  if (revision.containersOnly || !isNoSize(revision.body.memory)) return [];
  return checkContainers(revision, ({ memory, memoryReservation }) =>
    isNoSize(memory) && isNoSize(memoryReservation) ? [NO_MEMORY] : [],
  );
}

export const definitionInvalidSize: Rule<'definition-invalid-size'> = {
  id: 'definition-invalid-size',
  kind: 'files only',
  severity: 'critical',
  meaning:
    "A definition requires Fargate with a CPU and memory that Fargate does not offer, a container's memory is above the task's, or neither a container nor its task gives any memory.",
  why: REFUSED,
  howToFix:
    "Use one of the sizes that the finding names, lower the container's memory, or give the task or the container some.",
  check: eachDefinition((input) => {
    const { revision, facts } = input;
    if (!awaitsRegistration(revision)) return [];
    const unsized = containersWithoutMemory(input);
    const requiresFargate = asList(revision.body.requiresCompatibilities).includes('FARGATE');
    if (requiresFargate) return [...unofferedSize(input), ...oversizedContainers(input), ...unsized];
    return mayBeWindows(facts) ? unsized : [...oversizedContainers(input), ...unsized];
  }),
};
