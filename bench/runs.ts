import { besidePostgres } from './support/beside-postgres.ts';

/** All three sides make a run durable before they answer. */
export default () => besidePostgres('run-races.ts', { POSTGRES_FSYNC: 'on' });
