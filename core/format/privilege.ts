import type { HostNamespace, PrivilegeGain } from '../definition/privilege';

const NAMESPACE_NAMES: Readonly<Record<HostNamespace, string>> = {
  networkMode: 'network',
  pidMode: 'PID namespace',
  ipcMode: 'IPC namespace',
};

/** A gain of privilege as a clause, such as `container web runs privileged`. */
export function describeGain(gain: PrivilegeGain): string {
  switch (gain.kind) {
    case 'host-namespace':
      return `the task shares the host's ${NAMESPACE_NAMES[gain.namespace]}`;
    case 'host-volume':
      return `a volume exposes host path ${gain.hostPath}`;
    case 'privileged':
      return `container ${gain.container} runs privileged`;
    case 'device':
      return `container ${gain.container} has device ${gain.hostPath}`;
    case 'host-read':
      return `container ${gain.container} reads host path ${gain.hostPath}`;
    case 'host-write':
      return `container ${gain.container} writes host path ${gain.hostPath}`;
    case 'capability-added':
      return `container ${gain.container} has capability ${gain.capability}`;
    case 'capability-kept':
      return `container ${gain.container} no longer drops capability ${gain.capability}`;
    case 'plain-text-secret':
      return `container ${gain.container} holds the secret ${gain.name} as plain text`;
  }
}
