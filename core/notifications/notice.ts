import type { Message } from '../model/message.ts';
import type { AlertKind } from '../model/notification.ts';
import type { Period } from '../runs/guardrails.ts';
import type { RunState } from '../runs/run.ts';

export interface UsageForecast {
  period: Period;
  used: number;
  limit: number;
  resetsAt: string;
  expected: number;
  overLimitAt?: string;
}

/** The content of a notification. A webhook receives these fields, and people receive `noticeMessage` of them. */
export interface Notice {
  kind: AlertKind | 'test';
  at: number;
  workspace: string;
  job?: string;
  runId?: string;
  state?: RunState;
  reason?: string;
  /** For a request for approval: the labels of the steps that began to wait. */
  steps?: string[];
  message: string;
  /** The end of the run's log. */
  log?: string;
  usage?: UsageForecast;
  url: string;
}

/** These limits keep every notice within the size that Teams accepts, which is the smallest of the channels. */
const maxCauseLength = 1500;
export const logTailLength = 2500;
const logTailLines = 20;

const printable = (text: string) => text.replace(/\r\n?/g, '\n').replace(/[^\P{Cc}\n]|\p{Cs}/gu, ' ');

export const truncateCause = (text: string) =>
  printable(text.length > maxCauseLength ? `${text.slice(0, maxCauseLength)}…` : text);

/** `text` is the last `logTailLength` characters of a log, or the whole log if it is shorter. */
export function lastLines(text: string): string {
  const lines = printable(text).trimEnd().split('\n');
  if (text.length >= logTailLength) lines[0] = `…${lines[0]}`;
  return lines.slice(-logTailLines).join('\n');
}

export function noticeSubject({ kind, job, state, usage, workspace }: Notice): string {
  switch (kind) {
    case 'errors':
      if (state === 'over-limit') return `${job} did not run: over limit`;
      return `${job} ${state === 'completed-with-errors' ? 'completed with errors' : 'failed'}`;
    case 'success':
      return `${job} succeeded`;
    case 'recovery':
      return `${job} has recovered`;
    case 'deadline':
      return `${job} missed its deadline`;
    case 'chain':
      return `${job}: an alert from its chain`;
    case 'approval':
      return `${job} needs approval`;
    case 'usage':
      return `${workspace} has used ${Math.floor((100 * usage!.used) / usage!.limit)}% of its ${usage!.period} runs`;
    case 'test':
      return 'A test from Millrace';
  }
}

export const formatUtcMinute = (at: number | string) =>
  `${new Date(at).toISOString().slice(0, 16).replace('T', ' ')} UTC`;

export function noticeMessage(notice: Notice): Message {
  const { kind, runId, job, usage } = notice;
  const runLabel = kind === 'approval' ? 'Review and decide' : 'Open the run and its log';
  const label = runId ? runLabel : job ? 'Open the job' : usage ? 'Open usage' : 'Open Millrace';
  return {
    subject: noticeSubject(notice),
    paragraphs: [notice.message, `Workspace ${notice.workspace}, ${formatUtcMinute(notice.at)}`],
    excerpt: notice.log,
    link: { label, url: notice.url },
  };
}
