import {
  type AttributeValue,
  DeleteItemCommand,
  DynamoDBClient,
  GetItemCommand,
  paginateQuery,
  PutItemCommand,
} from '@aws-sdk/client-dynamodb';
import { collect } from '../../scan/concurrently';
import type { Address, Row, Table } from './table';
import { call, CLIENT_CONFIG } from '../runtime/call';

type Item = Record<string, AttributeValue>;

const keyOf = ({ partition, key }: Address): Item => ({ pk: { S: partition }, sk: { S: key } });

const toRow = (item: Item): Row => ({
  partition: item.pk?.S ?? '',
  key: item.sk?.S ?? '',
  schemaVersion: Number(item.schemaVersion?.N),
  token: item.writeToken?.S ?? '',
  open: item.hasOpen?.BOOL ?? false,
  data: item.body?.S ?? '',
});

const toItem = (row: Row): Item => ({
  ...keyOf(row),
  schemaVersion: { N: String(row.schemaVersion) },
  writeToken: { S: row.token },
  hasOpen: { BOOL: row.open },
  body: { S: row.data },
});

const won = (action: string, write: Promise<unknown>): Promise<boolean> =>
  call(
    action,
    write.then(() => true),
    { ConditionalCheckFailedException: false },
  );

export function dynamoTable(TableName: string): Table {
  const client = new DynamoDBClient(CLIENT_CONFIG);
  return {
    async get(address) {
      const { Item } = await call(
        'dynamodb:GetItem',
        client.send(new GetItemCommand({ TableName, Key: keyOf(address), ConsistentRead: true })),
      );
      return Item && toRow(Item);
    },
    query(partition, only) {
      const pages = paginateQuery(
        { client },
        {
          TableName,
          ConsistentRead: true,
          KeyConditionExpression: 'pk = :partition',
          FilterExpression: only && 'hasOpen = :yes',
          ExpressionAttributeValues: { ':partition': { S: partition }, ...(only && { ':yes': { BOOL: true } }) },
        },
      );
      return call(
        'dynamodb:Query',
        collect(pages, (page) => page.Items?.map(toRow)),
      );
    },
    // A retry may follow a write whose answer was lost, so each condition also accepts the write's own result.
    put(row, expected) {
      const command = new PutItemCommand({
        TableName,
        Item: toItem(row),
        ConditionExpression: `writeToken = :mine OR ${expected === undefined ? 'attribute_not_exists(pk)' : 'writeToken = :expected'}`,
        ExpressionAttributeValues: {
          ':mine': { S: row.token },
          ...(expected !== undefined && { ':expected': { S: expected } }),
        },
      });
      return won('dynamodb:PutItem', client.send(command));
    },
    remove(address, expected) {
      const command = new DeleteItemCommand({
        TableName,
        Key: keyOf(address),
        ConditionExpression: 'attribute_not_exists(pk) OR writeToken = :expected',
        ExpressionAttributeValues: { ':expected': { S: expected } },
      });
      return won('dynamodb:DeleteItem', client.send(command));
    },
  };
}
