"""What the pre-receive hook asks. It opens no workspace, since it may write nothing."""

from gitreview.workflow.gate.receiving import refusals as refusals
