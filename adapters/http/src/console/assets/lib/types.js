// @ts-check
// The shapes of the server's answers, for the type checker. No browser loads this file.

/**
 * @typedef {object} Provider
 * @property {string} issuer
 * @property {string} clientId
 * @property {Record<string, string>} parameters
 * @property {string} scopePrefix
 * @property {string} switchPrompt
 *
 * @typedef {{ signIn: 'oauth', providers: Provider[] }} OAuthConfig
 * @typedef {{ signIn: 'trial' } | OAuthConfig} Config
 * @typedef {'held' | 'running' | 'paused' | 'completed' | 'failed' | 'rejected' | 'cancelled'} Outcome
 * @typedef {'queued' | 'retrying' | 'not-ready'} Situation
 * @typedef {'Go' | 'Go-With-Conditions' | 'Stop'} Verdict
 * @typedef {'approve' | 'reject' | 'cancel' | 'retry'} Verb
 * @typedef {'fixed' | 'waived'} Resolution
 * @typedef {'blocker' | 'condition' | 'note'} Severity
 * @typedef {{ subject: string, name?: string | null }} Person
 * @typedef {{ record: string, message: string }} Unreadable
 * @typedef {{ status: 'valid' | 'unchecked' | 'differs' | 'none', keyId?: string, message: string }} Signature
 * @typedef {{ title: string, element: HTMLElement }} View
 */

/**
 * @typedef {{ scope: string, granted: boolean } | null} Offer Null where the server lacks the thing.
 *
 * @typedef {object} Me
 * @property {string} subject
 * @property {string | null} name
 * @property {string} tenant
 * @property {boolean} isOperator
 * @property {boolean} isReader
 * @property {Offer} runs
 * @property {Offer} reviews
 * @property {Offer} rooms
 * @property {boolean} hasModel
 * @property {boolean} needsSecondApprover
 * @property {number} runCeilingUsd
 */

/**
 * @typedef {object} Summary
 * @property {string} runId
 * @property {string} tool
 * @property {Outcome} outcome
 * @property {Situation} [situation]
 * @property {string} title
 * @property {Person} requester
 * @property {string} [project]
 * @property {Verdict} [verdict]
 * @property {string} [reason]
 * @property {string} [performer] `host` if the caller's own model wrote the outputs.
 * @property {number} [worstCaseUsd] For the whole run, with what it has spent already.
 * @property {number} [expectedUsd] The same, in the usual course.
 * @property {Signature} [signature]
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
 * @property {Record<string, string | string[] | boolean | null>} options
 * @property {string} board
 * @property {string} [boardDigest] Absent for the built-in board.
 * @property {number} [hold]
 * @property {string} [model]
 * @property {string} [error]
 * @property {number} [reservedUsd] For its calls in flight.
 * @property {Step[]} plan
 * @property {string[]} reasons
 * @property {Seat[]} council
 * @property {(Tracked | Finding)[]} [findings] A review's are findings.
 * @property {{ kind: string, name?: string, digest: string }} [subject] This and the next three are a review's.
 * @property {string} [subjectText] What its seats are shown.
 * @property {{ read: string[], unread?: string[], skipped: Skipped[] }} [coverage]
 * @property {{ runId?: string, fixed: string[], open: string[], waived: string[], new: string[] }} [since]
 * @property {DecisionRecord} record
 * @property {string} artifact
 * @property {string} [artifactHtml]
 * @property {AuditEvent[]} audit
 * @property {Unreadable[]} [unreadable]
 *
 * @typedef {Summary & Detail} Run
 * @typedef {{ path: string, why: string }} Skipped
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
 * @property {number} [unansweredUsd] The part of that which bought no answer.
 * @property {string} [retrying] Why its call is being tried again.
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

/**
 * @typedef {object} Tracked A blocker or a condition, and what has become of it.
 * @property {string} id
 * @property {Severity} severity
 * @property {string} title
 * @property {string} [path]
 * @property {number} [line]
 * @property {string[]} seats
 * @property {'open' | Resolution} status
 * @property {{ at: string, by?: string, byName?: string, comment?: string, runId?: string }} [closure]
 *
 * @typedef {object} FindingDetail
 * @property {Severity} raisedAs
 * @property {string} why
 * @property {string} fix
 * @property {'quoted' | 'omission' | 'not-found'} check
 * @property {string} [earlierQuote]
 * @property {string} [standard]
 * @property {string} [standardPath]
 * @property {number} [standardLine]
 * @property {{ seat: string, title: string, why: string, fix: string }[]} [also]
 *
 * @typedef {object} Origin
 * @property {string} runId
 * @property {string} runTitle
 * @property {Person} requester
 * @property {string} createdAt
 * @property {string} [firstRaisedAt] Of one that reviews have carried on.
 * @property {string} [project]
 * @property {Signature} [signature]
 *
 * @typedef {Tracked & FindingDetail} Finding
 * @typedef {Tracked & Origin} Condition
 */

/**
 * @typedef {{ number?: number, change?: 'added' | 'removed', before: string, quoted: string, after: string }} Line
 *
 * @typedef {object} Grounds
 * @property {string} [place]
 * @property {Line[]} lines
 * @property {{ ruling: 'upheld' | 'refuted' | 'unproven' | 'duplicate' | 'silent', why: string }} [challenge]
 * @property {{ place: string, lines: Line[] }} [evidence]
 * @property {[label: string, text: string][]} history
 *
 * @typedef {object} DecisionRecord
 * @property {string} title
 * @property {string} summary
 * @property {string[]} cautions
 * @property {[label: string, text: string][]} facts
 * @property {Record<string, Grounds>} findings
 */

/**
 * @typedef {object} AuditEvent
 * @property {string} action
 * @property {string} by
 * @property {string} [byName]
 * @property {string} at
 * @property {string} [comment]
 * @property {number} [worstCaseUsd]
 * @property {number} [expectedUsd]
 * @property {Verdict} [verdict]
 * @property {string[]} [conditions]
 */

/**
 * @typedef {{ subject: string, subjectName: string, request?: string, project?: string, since?: string }} ReviewRequest
 *
 * @typedef {object} Preview
 * @property {{ kind: string }} subject
 * @property {string} board
 * @property {string[]} seats
 * @property {string[]} reasons
 * @property {string[]} notes
 * @property {{ files: string[] }[]} parts
 * @property {Skipped[]} skipped
 * @property {number} expectedUsd
 * @property {number} worstCaseUsd
 * @property {number} ceilingUsd
 * @property {string[]} warnings
 */

/**
 * @typedef {object} Spend
 * @property {string} month
 * @property {number} ceilingUsd
 * @property {number} spentUsd
 * @property {number} reservedUsd
 * @property {number} remainingUsd
 * @property {number} unattributedUsd
 * @property {Record<string, number>} byDay
 * @property {Record<string, number>} byRole
 * @property {Record<string, number>} byModel
 * @property {Record<string, number>} byPerson
 * @property {Record<string, number>} byGroup
 * @property {Record<string, string>} names
 *
 * @typedef {{ group?: string, subject?: string }} Holder
 * @typedef {{ spentUsd: number, reservedUsd: number, remainingUsd: number }} Use
 * @typedef {Holder & Use & { monthUsd: number, setBy: Person, setAt: string }} Budget
 *
 * @typedef {object} StandingTerms
 * @property {string} id
 * @property {'active' | 'expired' | 'revoked'} status
 * @property {number} maxRunUsd
 * @property {number} totalUsd
 * @property {string} expiresAt
 * @property {number} runs
 * @property {Person} grantedBy
 * @property {string} [comment]
 * @property {Person} [revokedBy]
 *
 * @typedef {Holder & Use & StandingTerms} Standing
 */

/**
 * @typedef {object} Team
 * @property {string} id
 * @property {string} name
 * @property {string} [description]
 * @property {'active' | 'disbanded'} status
 * @property {{ agent_id: string, role: string, name?: string, role_label?: string }[]} members
 * @property {string} created_at
 *
 * @typedef {object} Message
 * @property {string} id
 * @property {number} seq
 * @property {string} sender
 * @property {string} [subject]
 * @property {string} body
 * @property {string} [reply_to]
 * @property {string[]} mentions
 * @property {string | string[]} visibility
 * @property {{ recipient: string }[]} dropped_for
 * @property {boolean} is_assignment
 * @property {string} created_at
 */

export {};
