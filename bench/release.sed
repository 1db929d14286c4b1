# Makes today's benchmarks build against the first release, which has other names and fewer features.
s/\bActionAnswered\b/Answered/g
s/\bConnectedAccounts\b/Visitors/g
s/\bDepleted\b/Spent/g
s/\bInventoryItem\b/Held/g
s/\bLeaseRequest\b/Tenancy/g
s/\bNewWorldOptions\b/NewWorld/g
/options\.history = /d
/^mod features;/d
/=> features::/d
/"--only"/d
/^const RELEASED_ACTIVITIES/d
/What the bots of the first release do/d
