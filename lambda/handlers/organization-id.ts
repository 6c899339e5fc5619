// A custom resource of CloudFormation, whose attribute `Id` is the id of the account's organisation.
import { DescribeOrganizationCommand, OrganizationsClient } from '@aws-sdk/client-organizations';
import type { CloudFormationCustomResourceEvent, CloudFormationCustomResourceResponse } from 'aws-lambda';
import { safeMessage, UserError } from '../../core/util/errors';
import { awsCall, CLIENT_CONFIG, required } from '../runtime/aws-call';
import { withSafeErrors } from '../runtime/telemetry';

/** For an account that is in no organisation. A policy that asks for this id admits nobody. */
const NO_ORGANIZATION = 'o-0000000000';
const ANSWER_TIMEOUT_MS = 20_000;

function readOrganizationId(): Promise<string> {
  const described = new OrganizationsClient(CLIENT_CONFIG).send(new DescribeOrganizationCommand());
  const id = described.then(({ Organization }) => required(Organization?.Id));
  return awsCall('organizations:DescribeOrganization', id, { AWSOrganizationsNotInUseException: NO_ORGANIZATION });
}

async function answerTo(event: CloudFormationCustomResourceEvent): Promise<CloudFormationCustomResourceResponse> {
  const { StackId, RequestId, LogicalResourceId } = event;
  const ids = { StackId, RequestId, LogicalResourceId, PhysicalResourceId: 'organization' };
  if (event.RequestType === 'Delete') return { ...ids, Status: 'SUCCESS' };
  try {
    return { ...ids, Status: 'SUCCESS', Data: { Id: await readOrganizationId() } };
  } catch (error) {
    const Reason = `${safeMessage(error)}. The event queues need the organisation's id: allow that action in any service control policy and permissions boundary, or set "events" to false.`;
    return { ...ids, Status: 'FAILED', Reason };
  }
}

export const handler = withSafeErrors(async (event: CloudFormationCustomResourceEvent) => {
  const answer = await answerTo(event);
  // The URL is signed for a request with no content type, and fetch adds one to a body of text.
  const body = Buffer.from(JSON.stringify(answer));
  const signal = AbortSignal.timeout(ANSWER_TIMEOUT_MS);
  const { ok, status } = await fetch(event.ResponseURL, { method: 'PUT', body, signal });
  // Lambda then runs the function again.
  if (!ok) throw new UserError(`CloudFormation refused the answer with status ${status}.`);
});
