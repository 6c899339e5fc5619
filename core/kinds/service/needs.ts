// What a service's settings ask of its task definition.
import { partialName } from '../../definition/analysis/facts';
import { literalText } from '../../definition/schema/placeholders';
import { isSecretName, isSensitive, type SensitiveValues } from '../../definition/schema/redact';
import type { ServiceNeed } from '../../launcher/launcher';
import { listItems, pick } from '../../launcher/loose';
import type { Json } from '../../util/json';
import { shownText } from '../../util/unknown';

function loadBalancerNeeds(holder: Json): ServiceNeed[] {
  return listItems(pick(holder, 'loadBalancers')).flatMap((balancer): ServiceNeed[] => {
    const written = pick(balancer, 'containerName');
    const partial = partialName(written);
    const name = partial === undefined ? literalText(written) : shownText(partial);
    const port = Number(literalText(pick(balancer, 'containerPort')));
    return name === undefined
      ? []
      : [{ type: 'load balancer', name, partialName: partial, port: port > 0 ? port : undefined }];
  });
}

function portNameNeeds(holder: Json | undefined): ServiceNeed[] {
  const serviceConnect = pick(holder, 'serviceConnectConfiguration');
  if (literalText(pick(serviceConnect, 'enabled')) !== 'true') return [];
  const services = listItems(pick(serviceConnect, 'services'));
  const names = services.flatMap((service) => literalText(pick(service, 'portName')) ?? []);
  return names.map((name) => ({ type: 'port name', name }));
}

function volumeNeeds(holder: Json | undefined): ServiceNeed[] {
  const volumes = listItems(pick(holder, 'volumeConfigurations'));
  const names = volumes.flatMap((volume) => literalText(pick(volume, 'name')) ?? []);
  return names.map((name) => ({ type: 'volume', name }));
}

function mustHide(need: ServiceNeed, secrets: SensitiveValues): boolean {
  const port = need.type === 'load balancer' ? need.port : undefined;
  return isSecretName(need.name) || isSensitive([need.name, port ?? null], secrets);
}

/** `holder` names the definition. ECS shows Service Connect and volumes on a `deployment`, and files on the service. */
export function readNeeds(holder: Json, deployment: Json, secrets: SensitiveValues): ServiceNeed[] | undefined {
  const needs = [...loadBalancerNeeds(holder), ...portNameNeeds(deployment), ...volumeNeeds(deployment)];
  if (needs.length === 0) return undefined;
  return needs.map((need) => (mustHide(need, secrets) ? { ...need, hidden: true } : need));
}
