// An ECS service.
import { sizeOf } from '../../definition/facts';
import type { Reference } from '../../util/arn';
import { asObjects, type Json } from '../../util/json';
import { declaredAt, type Identity, type LauncherDescriptor, listOf } from '../descriptor';
import { readFailureReason } from '../failure-reason';
import type { Launcher } from '../launcher';
import { dig, hasAll, pick } from '../loose';
import { readOverrides } from '../overrides';
import { readRunSettings, referenceAt } from '../run-settings';

const DEFINITION_PATH = ['taskDefinition'];

/** The definition that a service, or one of its deployments, names. */
export const serviceReference = (service: Json): Reference | undefined => referenceAt(service, DEFINITION_PATH);

function rolloutFailure(deployment: Json | undefined): Launcher['failure'] {
  if (pick(deployment, 'rolloutState') !== 'FAILED') return undefined;
  return { state: 'FAILED', reason: readFailureReason(pick(deployment, 'rolloutStateReason')) };
}

export function readService(service: Json, identity: Identity): Launcher | undefined {
  const status = pick(service, 'status');
  if (status === 'INACTIVE' || status === 'DRAINING') return undefined;
  const deployments = asObjects(pick(service, 'deployments'));
  const primary = deployments.find((deployment) => pick(deployment, 'status') === 'PRIMARY');
  const others = deployments.filter((deployment) => deployment !== primary);
  const settings = readRunSettings(service);
  // Under CodeDeploy or an external controller, the network settings may live in task sets.
  const controller = dig(service, 'deploymentController', 'type') ?? 'ECS';
  return {
    kind: 'service',
    ...identity,
    reference: serviceReference(service),
    ...settings,
    hasNetwork: controller === 'ECS' ? settings.hasNetwork : undefined,
    alsoRuns: others.flatMap((deployment) => serviceReference(deployment) ?? []),
    enabled: sizeOf(pick(service, 'desiredCount')) !== 0,
    failure: rolloutFailure(primary),
    changing: pick(primary, 'rolloutState') === 'IN_PROGRESS',
    overrides: readOverrides(undefined),
  };
}

export const serviceDescriptor: LauncherDescriptor = {
  noun: 'Service',
  types: {
    cloudFormation: 'AWS::ECS::Service',
    terraform: { classic: 'aws_ecs_service', native: 'awscc_ecs_service' },
    pulumi: { classic: 'aws:ecs/service:Service', native: 'aws-native:ecs:Service' },
  },

  identify: (service) => ({
    name: pick(service, 'name') ?? pick(service, 'serviceName'),
    arn: pick(service, 'arn', 'serviceArn'),
  }),

  readResource: (service, { identity }) => declaredAt(DEFINITION_PATH, readService(service, identity)),

  readCliOutput(output, identityOf) {
    const isService = hasAll(output, 'serviceArn') || hasAll(output, 'serviceName', ...DEFINITION_PATH);
    return isService ? listOf(readService(output, identityOf(output))) : undefined;
  },
};
