import { type MessageAttributeValue, PublishCommand, SNSClient } from '@aws-sdk/client-sns';
import { homeOf } from '../../core/util/arn';
import { WATCH_ATTRIBUTE } from '../../core/settings/function-contract';
import type { Publish } from '../watch/outbox';
import { emailText, subjectLine } from './email';
import { call, CLIENT_CONFIG } from '../runtime/call';

export function topicPublisher(TopicArn: string, watchName: string): Publish {
  const client = new SNSClient({ ...CLIENT_CONFIG, region: homeOf(TopicArn)?.region });
  return (alert) => {
    const { kind, severity, account, region } = alert;
    const attributes = Object.entries({ [WATCH_ATTRIBUTE]: watchName, kind, severity, account, region });
    const command = new PublishCommand({
      TopicArn,
      Subject: subjectLine(alert),
      MessageStructure: 'json',
      Message: JSON.stringify({ default: JSON.stringify(alert), email: emailText(alert) }),
      MessageAttributes: Object.fromEntries(
        attributes.map(([name, StringValue]): [string, MessageAttributeValue] => [
          name,
          { DataType: 'String', StringValue },
        ]),
      ),
    });
    const published = client.send(command).then((): 'sent' | 'invalid' => 'sent');
    return call('sns:Publish', published, {
      InvalidParameterException: 'invalid',
      InvalidParameterValueException: 'invalid',
    });
  };
}
