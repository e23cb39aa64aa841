// @ts-check
// The shapes of the admin API, for the type checker. No browser loads this file.

/**
 * @typedef {{ issuer: string, clientId: string, parameters: Record<string, string>, switchPrompt: string }} Provider
 * @typedef {{ signIn: 'oauth', providers: Provider[] }} OAuthConfig
 * @typedef {{ signIn: 'trial' } | OAuthConfig} Config
 * @typedef {'held' | 'running' | 'paused' | 'completed' | 'failed' | 'rejected' | 'cancelled'} Outcome
 * @typedef {'Go' | 'Go-With-Conditions' | 'Stop'} Verdict
 * @typedef {'approve' | 'reject' | 'cancel' | 'retry'} Verb
 */

/**
 * @typedef {object} Summary
 * @property {string} runId
 * @property {string} tool
 * @property {Outcome} outcome
 * @property {string} title
 * @property {{ subject: string, name?: string }} requester
 * @property {Verdict} [verdict]
 * @property {string} [reason]
 * @property {string} [performer] `host` if the caller's own model wrote the outputs.
 * @property {number} [worstCaseUsd] For the whole run, with what it has spent already.
 * @property {number} [expectedUsd] The same, in the usual course.
 * @property {{ status: string, message: string }} [signature]
 * @property {string[]} [warnings] While it is held: the limits that may stop it.
 * @property {{ inputTokens: number, outputTokens: number, estimatedCostUsd: number }} usage
 * @property {string} createdAt
 * @property {string} updatedAt
 * @property {string} [expiresAt]
 */

/**
 * @typedef {object} Detail
 * @property {string} request
 * @property {string} [context]
 * @property {string} [recalled] What it is shown of its project's past.
 * @property {string} [subjectText] What the seats of a review are shown.
 * @property {Record<string, string | string[] | boolean | null>} options
 * @property {string} board
 * @property {string} [boardDigest] Absent for the built-in board.
 * @property {number} [hold]
 * @property {string} [model]
 * @property {string} [error]
 * @property {Step[]} plan
 * @property {string[]} reasons
 * @property {Seat[]} council
 * @property {string[]} conditions
 * @property {string} artifact
 * @property {string} [artifactHtml]
 * @property {AuditEvent[]} audit
 * @property {Unreadable[]} [unreadable]
 *
 * @typedef {{ record: string, message: string }} Unreadable
 *
 * @typedef {Summary & Detail} Run
 */

/**
 * @typedef {object} Step
 * @property {number} wave
 * @property {string} role
 * @property {string} agent
 * @property {string} duty
 * @property {'pending' | 'running' | 'completed' | 'failed' | 'skipped'} status
 * @property {number} round Above zero for the steps that run only if the council sets conditions.
 * @property {number} [part] In a review, the part of the subject, from one.
 * @property {string} [startedAt]
 * @property {string} [finishedAt]
 * @property {number} costUsd
 */

/**
 * @typedef {object} Seat
 * @property {string} role
 * @property {string} agent
 * @property {Verdict} verdict
 * @property {string} [vote]
 * @property {string | null} [risk]
 * @property {string[]} [blockingIssues]
 * @property {string[]} [conditions]
 * @property {string[]} [followUps]
 * @property {string} [rationale]
 * @property {string} [unreadable]
 * @property {string[]} [gaps] What its datasources could not give.
 */

/** @typedef {{ action: string, by: string, byName?: string, at: string, comment?: string, worstCaseUsd?: number, expectedUsd?: number, verdict?: Verdict, conditions?: string[] }} AuditEvent */

/**
 * @typedef {object} Spend
 * @property {string} month
 * @property {number} ceilingUsd
 * @property {number} spentUsd
 * @property {number} reservedUsd
 * @property {number} remainingUsd
 * @property {Record<string, number>} byDay
 * @property {Record<string, number>} byRole
 */

/** @typedef {{ title: string, element: HTMLElement }} View */

export {};
